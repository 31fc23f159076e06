"""Serves the app on a socket that the caller has bound."""

import gc
import socket

import uvicorn
from fastapi import FastAPI


def serve(app: FastAPI, listener: socket.socket) -> None:
    gc.freeze()  # or each full collection walks all that was imported
    new_server(app).run([listener])


def new_server(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        loop="uvloop",
        http="httptools",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        # Longer than any client's own limit. Closing a connection as a client reuses it would cause a retry.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)
