"""A gateway in this process, for a program that is not ours: `arena wrap` and the pytest plug-in use it."""

import contextlib
import socket
import threading
from collections.abc import Iterator

from fastapi import FastAPI

from arena_gateway.server.serve import THREAD, new_server


@contextlib.contextmanager
def in_background(app: FastAPI) -> Iterator[str]:
    """Yields the gateway's URL. Exchanges under way are finished before this ends."""
    server = new_server(app)
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), name=THREAD, daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
