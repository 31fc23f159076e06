"""The one place that keeps keys, cookies and account ids out of captures, logs and replies."""

import contextlib
import io
import ipaddress
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

import msgspec

Record = TypeVar("Record")

# Allow-lists: a header that nobody thought of is dropped, not kept.
_REQUEST_HEADERS = (
    "user-agent",
    "anthropic-version",
    "anthropic-beta",
    "x-stainless-retry-count",
    "x-stainless-read-timeout",
)
_RESPONSE_HEADERS = (
    "content-type",
    "retry-after",
    "x-should-retry",
    "x-ratelimit-",
    "anthropic-ratelimit-",
    "request-id",
    "x-request-id",
)
_HEADER_NAME = re.compile(r"[\w.-]+", re.ASCII)
_ACCOUNT_ID = re.compile(r"[0-9a-f][0-9a-f-]{19,}")
_PIECE = re.compile(
    rb'"(?:content|text|delta|arguments|partial_json|thinking|reasoning\w*)":\s*"((?:[^"\\]++|\\.)*+)"'
)
_TELLING_PART = 8  # characters of a secret


def request_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in _REQUEST_HEADERS if name in headers}


def response_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """A client's parser takes names and values that a server refuses to send on."""
    return {
        name.lower(): value
        for name, value in headers.items()
        if name.lower().startswith(_RESPONSE_HEADERS) and _HEADER_NAME.fullmatch(name) and value.isprintable()
    }


def provider_name(url: str) -> str:
    """Enough to tell the provider. Account ids stand in subdomains, paths and queries."""
    host = urlsplit(url).hostname or ""
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(host))
    return ".".join(host.split(".")[-2:])


@lru_cache(maxsize=64)
def secrets_in(url: str) -> tuple[str, ...]:
    """What a provider's error page must not repeat."""
    parts = urlsplit(url)
    pairs = [pair.partition("=") for pair in parts.query.split("&")]
    values = [unquote(value) for name, _, value in pairs if "version" not in name]
    return (*values, *_ACCOUNT_ID.findall(parts.path))


class Masker:
    """Overwrites secrets with as many asterisks, so that lengths and chunk boundaries hold."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = _spellings(tuple(secrets))
        self._held = self._held_masked = b""

    def mask(self, data: bytes) -> bytes:
        return self._cover(data, data)

    def _cover(self, data: bytes, masked: bytes) -> bytes:
        """Each secret is sought in the data as it came, since one may hold or overlap another."""
        found = [secret for secret in self._secrets if secret in data]
        if not found:
            return masked
        result = bytearray(masked)
        for secret in found:
            start = -1
            while (start := data.find(secret, start + 1)) >= 0:
                result[start : start + len(secret)] = b"*" * len(secret)
        return bytes(result)

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="replace")).decode()

    def mask_events(self, stream: bytes) -> bytes:
        """For a secret that is spelled out over a stream's events, which a replay would put together."""
        pieces = list(_PIECE.finditer(stream)) if self._secrets else []
        joined = b"".join(piece[1] for piece in pieces)
        if (masked := self.mask(joined)) == joined:
            return stream
        result, source = bytearray(stream), io.BytesIO(masked)
        for piece in pieces:
            result[piece.start(1) : piece.end(1)] = source.read(len(piece[1]))
        return bytes(result)

    def mask_record(self, record: Record) -> Record:
        """For what was put together from a stream, whose events may each hold only a piece of a secret."""
        text = msgspec.json.encode(record)
        masked = self.mask(text)
        return record if masked == text else msgspec.json.decode(masked, type=type(record))

    def feed(self, chunk: bytes) -> bytes:
        """Holds back only an ending that may be the start of a secret, until the next chunk."""
        data = self._held + chunk
        masked = self._cover(data, self._held_masked + chunk)
        keep = len(data) - max((_overlap(data, secret) for secret in self._secrets), default=0)
        self._held, self._held_masked = data[keep:], masked[keep:]
        return masked[:keep]

    def flush(self) -> bytes:
        held, self._held, self._held_masked = self._held_masked, b"", b""
        return held if len(held) < _TELLING_PART else b"*" * len(held)


@lru_cache(maxsize=64)
def _spellings(secrets: tuple[str, ...]) -> list[bytes]:
    """Each as it is, and as a URL or JSON may escape it."""
    forms = {
        form
        for secret in filter(_could_be_secret, secrets)
        for form in (secret, quote(secret, safe="", errors="replace"), secret.replace("/", "\\/"))
    }
    return [form.encode(errors="replace") for form in forms]


def _could_be_secret(key: str) -> bool:
    """Local servers take stand-ins such as "ollama" or "anything", which a model may well say."""
    return len(key) >= (16 if key.isalpha() else 8)


def _overlap(data: bytes, secret: bytes) -> int:
    if not data or data[-1] not in secret:
        return 0
    return next((size for size in range(len(secret) - 1, 0, -1) if data.endswith(secret[:size])), 0)
