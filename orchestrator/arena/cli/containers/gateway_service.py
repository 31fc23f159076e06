"""A gateway container's program."""

import os
import socket
import time

from fastapi import Response

from arena.runtimes.containers.layout import CONTROL_KEYS, GATEWAY_PORT, PROXY_VARIABLES, gateway_fingerprint
from arena_gateway.server.app import Gateway
from arena_gateway.server.serve import serve

if __name__ == "__main__":
    os.environ |= {name: os.environ[ours] for name, ours in PROXY_VARIABLES.items() if os.environ.get(ours)}
    key = CONTROL_KEYS / "gateway"
    while not (key.exists() and key.read_text()):  # Redis's container is about to write it
        time.sleep(0.05)
    app = Gateway(key.read_text())
    fingerprint = gateway_fingerprint()
    app.add_route("/fingerprint", lambda _: Response(fingerprint, media_type="text/plain"))
    serve(app, socket.create_server(("0.0.0.0", GATEWAY_PORT), backlog=2048))
