"""The gateway as a child process: `python -m arena_gateway SOCKET_FD`, with the control secret on stdin."""

import os
import socket
import sys
import threading

from arena_gateway.server.app import Gateway
from arena_gateway.server.serve import serve


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    secret = sys.stdin.readline().strip()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    serve(Gateway(secret), socket.socket(fileno=int(sys.argv[1])))
