"""Serves a run's page on loopback, made anew whenever the run has grown."""

import contextlib
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from arena.errors import ArenaError, InputError
from arena.recordings.opening import read_recording
from arena.report.page import render
from arena.report.run_report import RunReport
from arena.store import DATABASE, MANIFEST


class LivePage(ThreadingHTTPServer):
    def __init__(self, path: Path, port: int) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._stamp = self._page = ""
        self._refresh()  # so that what is no run is refused at once
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}") from None

    def current(self) -> tuple[str, str]:
        """The version and the page. While a file is half written or mistyped, the last good ones."""
        with self._lock, contextlib.suppress(ArenaError, OSError):
            self._refresh()
        return self._stamp, self._page

    def _refresh(self) -> None:
        files = (
            [self.path / name for name in (MANIFEST, DATABASE, f"{DATABASE}-wal")]
            if self.path.is_dir()
            else [self.path]
        )
        states = [(each.stat().st_mtime_ns, each.stat().st_size) for each in files if each.exists()]
        stamp = hashlib.sha256(repr(states).encode()).hexdigest()[:16]
        if stamp != self._stamp:
            with read_recording(self.path) as store:
                self._page, self._stamp = render(RunReport(store), stamp), stamp


class _Handler(BaseHTTPRequestHandler):
    server: LivePage

    def do_GET(self) -> None:
        # A web page can point a name of its own at this machine, and would then read the prompts.
        if self.headers.get("host", "").rpartition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(403)
        elif self.path not in ("/", "/version"):
            self.send_error(404)
        else:
            version, page = self.server.current()
            self._send(*((page, "text/html") if self.path == "/" else (version, "text/plain")))

    def _send(self, text: str, content_type: str) -> None:
        body = text.encode()
        self.send_response(200)
        self.send_header("content-type", f"{content_type}; charset=utf-8")
        self.send_header("content-length", str(len(body)))
        self.send_header("cache-control", "no-store")
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # the page was closed
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
