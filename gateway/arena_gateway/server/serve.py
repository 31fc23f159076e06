"""Serves the app on a socket that the caller has bound."""

import gc
import logging
import socket
import threading
from typing import Any

import httptools
import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

THREAD = "wirearena gateway"  # the name of a thread that serves beside a user's own code


def serve(app: FastAPI, listener: socket.socket) -> None:
    gc.freeze()  # or each full collection walks all that was imported
    threading.current_thread().name = THREAD
    new_server(app, grace=5).run([listener])


def new_server(app: FastAPI, grace: int = 1) -> uvicorn.Server:
    """`grace` is how many seconds the replies under way get, once the server is told to stop."""
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    config = uvicorn.Config(
        app,
        loop="uvloop",
        http=_Http,
        ws="none",
        log_config=None,  # any other would close the log handlers of a user's tests
        server_header=False,
        proxy_headers=False,
        # Longer than any client's own limit. Closing a connection as a client reuses it would cause a retry.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=grace,
    )
    return uvicorn.Server(config)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Of our own server, only a failure is. An unfinished reply is how a broken stream is passed on."""
    return record.threadName != THREAD or record.exc_info is not None


class _Http(HttpToolsProtocol):
    """Declines an offer to change protocol, as Java's client makes, and reads the body that follows it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.access_log = False  # URLs hold tokens

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserError:
            self.send_400_response("Invalid HTTP request received.")
        except httptools.HttpParserUpgrade as offer:
            # The parser has stopped after the headers. A new one reads them again, without the offer.
            start = b"%s %s HTTP/1.1\r\n" % (self.parser.get_method(), self.url)
            fields = (b"%s: %s\r\n" % each for each in self.headers if each[0] != b"connection")
            if self.parser.get_method() == b"CONNECT":
                self.send_400_response("The gateway is no proxy.")
                return
            self.parser = httptools.HttpRequestParser(self)
            self.data_received(b"".join([start, *fields, b"\r\n", data[offer.args[0] :]]))

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_message_complete()
