"""A stand-in provider that plays given bytes, a gateway in this process, and a client that sees chunks."""

import contextlib
import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httptools

from arena.own_agent.proxy import Proxy
from arena.recordings.recorder import record_traffic
from arena.store import read_run
from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.stored_history import History
from arena_gateway.server.serve import new_server
from support.protocols import answer, encode, parse, request

KEY = "sk-canary/7f3a9c1e5b2d4806Zq"
PATIENCE = 20
SSE = {"content-type": "text/event-stream"}

_history = History()  # for previous_response_id


@dataclass
class Play:
    """A list is sent in chunks. A function in it is called with the connection, to wait for something."""

    body: bytes | list
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False


@dataclass
class Seen:
    path: str
    headers: dict
    body: bytes

    @property
    def protocol(self):
        return next(name for name, each in PROTOCOLS.items() if urlsplit(self.path).path.endswith(each.PATH))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        seen = Seen(self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        self.server.seen.append(seen)
        play = self.server.respond(seen)
        is_whole = isinstance(play.body, bytes)
        framing = {"content-length": len(play.body)} if is_whole else {"transfer-encoding": "chunked"}
        fields = {"content-type": "application/json"} | framing | play.headers
        lines = [f"HTTP/1.1 {play.status} -", *(f"{name}: {value}" for name, value in fields.items())]
        unsent = bytearray("\r\n".join([*lines, "", ""]).encode() + (play.body if is_whole else b""))
        with contextlib.suppress(ConnectionError):
            for part in [] if is_whole else [*play.body, *[b""] * (not play.cut)]:
                if callable(part):
                    self.wfile.write(unsent)
                    unsent.clear()
                    part(self.connection)
                else:
                    unsent += b"%x\r\n%s\r\n" % (len(part), part)
            self.wfile.write(unsent)
        self.close_connection = play.cut

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def provider(respond):
    """`respond` is a Play, or makes one of each request. Yields a server with `url` and `seen`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.respond, server.seen = respond if callable(respond) else lambda _: respond, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def spoken(protocol, body, reply):
    exchange = answer(protocol, body, reply, _history)
    if exchange.chunk_sizes:
        return Play(exchange.chunks(), headers=SSE)
    return Play(exchange.response, exchange.status)


def says(text):
    return lambda seen: spoken(seen.protocol, seen.body, Reply(text))


def calculating(seen, text="It is 10063."):
    """A model that uses the calculator once, and then answers."""
    prompt = parse(seen.protocol, seen.body)
    if any(message.role == "tool" for message in prompt.messages):
        return spoken(seen.protocol, seen.body, Reply(text))
    name = next(tool.name for tool in prompt.tools if tool.name.endswith("calculator"))
    return spoken(seen.protocol, seen.body, Reply(calls=[Call(name, '{"expression":"347 * 29"}')]))


def live(stand_in):
    return ["--mode=live", f"--upstream={stand_in.url}", "--model=gpt-4.1-mini"]


def stream_of(protocol):
    return spoken(protocol, request(protocol, stream=True), Reply("There are 17 units of A1 left.")).body


def completion(text="Hello.", model="gpt-4.1-mini", **usage):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    counts = {"prompt_tokens": 1000, "completion_tokens": 100} | usage
    return Play(json.dumps({"id": "c", "model": model, "choices": [choice], "usage": counts}).encode())


@contextlib.contextmanager
def gateway(out, mode, recording=None, **options):
    """What `arena serve` does, without the cost of a process. Yields its base URL."""
    proxy, made = Proxy(mode, recording=recording and str(recording), **options), threading.Event()
    server = new_server(None, grace=PATIENCE)

    def serve():
        with record_traffic(out, proxy.settings()) as traffic:
            server.config.app = proxy.app(traffic)
            made.set()
            server.run([listener])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, thread = f"http://127.0.0.1:{listener.getsockname()[1]}/v1", threading.Thread(target=serve)
        thread.start()
        assert made.wait(PATIENCE)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


class Post:
    """One request on a connection of its own."""

    def __init__(self, url, protocol="chat", body=None, headers=None, query=""):
        parts, body = urlsplit(url), encode(request(protocol) if body is None else body)
        self.status, self.headers, self.chunks, self.complete = None, {}, [], False
        self._body, self._chunk_start = bytearray(), 0
        self._parser = httptools.HttpResponseParser(self)
        self._socket = socket.create_connection((parts.hostname, parts.port), PATIENCE)
        fields = {"host": parts.netloc, "content-type": "application/json", "content-length": len(body)}
        lines = [f"{name}: {value}\r\n" for name, value in (fields | (headers or {})).items()]
        head = f"POST {parts.path}{PROTOCOLS[protocol].PATH}{query} HTTP/1.1\r\n{''.join(lines)}\r\n"
        self._socket.sendall(head.encode() + body)

    def read(self, chunks=None):
        """To the end, or until there are so many chunks."""
        while not self.complete and (chunks is None or len(self.chunks) < chunks):
            if not (data := self._socket.recv(2**16)):
                break
            self._parser.feed_data(data)
        return self

    @property
    def body(self):
        return bytes(self._body)

    def leave(self):
        self._socket.close()
        return self

    def on_header(self, name, value):
        self.headers[name.decode().lower()] = value.decode()

    def on_headers_complete(self):
        self.status = self._parser.get_status_code()

    def on_body(self, data):
        self._body += data

    def on_chunk_complete(self):
        if chunk := self._body[self._chunk_start :]:
            self.chunks.append(bytes(chunk))
            self._chunk_start = len(self._body)

    def on_message_complete(self):
        self.complete = True

    @property
    def error(self):
        return json.loads(self.body)["error"]["message"]


def post(*arguments, **options):
    return Post(*arguments, **options).read().leave()


def recorded(folder):
    with read_run(folder) as store:
        return list(store.exchanges())


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
