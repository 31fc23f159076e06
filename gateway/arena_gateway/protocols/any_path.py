"""A route that takes whatever else a provider serves, and passes it on as it is."""

import hashlib
from collections.abc import Sequence
from urllib.parse import parse_qsl

import msgspec

from arena_gateway import redaction
from arena_gateway.conversation import Meter, Reading
from arena_gateway.protocols import sse
from arena_gateway.protocols.base import Route
from arena_gateway.protocols.reading import documents, load, object_at, text_at


class AnyPath(Route):
    PATH = ""
    ONLY_POST = False
    FREE_PATHS: Sequence[str] = ()  # the first parts, or last, of those to which a POST costs nothing

    def is_near(self, path: str) -> bool:
        return False

    def text_for_matching(self, body: bytes, method: str, path: str, query: str) -> bytes:
        asked = sorted(f"{name}={value}" for name, value in parse_qsl(query, True))
        route = {
            "route": f"{method} {path}",
            "query": [each for each in asked if not redaction.keys_in(each)],
        }
        return msgspec.json.encode(route | {"body": load(body) or _without_boundary(body)})

    def read_reply(self, body: bytes) -> Reading:
        reading = Reading(complete=True)
        for document in documents(body) if body.lstrip()[:1] == b"{" or sse.is_stream(body) else []:
            reading.model = text_at(document, "model") or reading.model
            reading.error = text_at(object_at(document, "error"), "message") or reading.error
            if usage := object_at(document, "usage"):
                reading.meters = [Meter(self.meter_format(usage), usage)]
        return reading

    def meter_format(self, usage: dict[str, object]) -> str:
        """The name of the route whose form this usage has."""
        return self.NAME

    def is_free(self, method: str, path: str) -> bool:
        parts = self.upstream_path(path).strip("/").split("/")
        return method != "POST" or any(part in self.FREE_PATHS for part in parts)

    def hides_tokens(self, model: str) -> bool:
        return True  # an image or a sound may cost anything


def _without_boundary(body: bytes) -> str:
    """A form's parts are divided by a line that is random for each request."""
    if body.startswith(b"--") and (boundary := body.partition(b"\r\n")[0]):
        body = body.replace(boundary, b"--")
    try:
        return body.decode()
    except UnicodeDecodeError:
        return f"{len(body)} bytes, with the SHA-256 {hashlib.sha256(body).hexdigest()}"
