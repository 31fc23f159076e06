"""The one place that keeps keys, cookies and account ids out of captures, logs and replies."""

import contextlib
import io
import ipaddress
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

import msgspec

Record = TypeVar("Record")

# Allow-lists: a header that nobody thought of is dropped, not kept.
_REQUEST_HEADERS = re.compile(r"user-agent|[a-z]+-(version|beta)|x-stainless-(retry-count|read-timeout)")
_RESPONSE_HEADERS = re.compile(
    r"content-type|retry-after|x-should-retry|[a-z]+-ratelimit-|(x-)?request-id|mcp-session-id"
)
_HEADER_NAME = re.compile(r"[\w.-]+", re.ASCII)
_ACCOUNT_ID = re.compile(r"[0-9a-f][0-9a-f-]{19,}")
_PIECE = rb'"(?:%s)":\s*"((?:[^"\\]++|\\.)*+)"'
_TELLING_PART = 8  # characters of a secret
_SHORTEST_SECRET = 4
CREDENTIAL_HEADERS = ("authorization", "x-api-key", "api-key", "x-goog-api-key")
_CREDENTIAL_NAME = re.compile(r"key|token|secret|sig|auth|pass|credential|^code$", re.IGNORECASE)
# Local servers take any key, and their manuals suggest words that a model may well say.
_STAND_IN = re.compile(
    r"ollama|lm-?studio|anything|dummy|placeholder|abc123|^(empty|none|null|test|fake)$"
    r"|\b(not|no)[-_ ](a[-_ ])?(real|key|needed|required|used)",
    re.IGNORECASE,
)


def request_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in filter(_is_kept, headers)}


@lru_cache(maxsize=256)
def _is_kept(name: str) -> bool:
    return _REQUEST_HEADERS.fullmatch(name) is not None


def response_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """A client's parser takes names and values that a server refuses to send on."""
    return {
        name.lower(): value
        for name, value in headers.items()
        if _RESPONSE_HEADERS.match(name.lower()) and _HEADER_NAME.fullmatch(name) and value.isprintable()
    }


def provider_name(url: str) -> str:
    """Enough to tell the provider. Account ids stand in subdomains, paths and queries."""
    host = urlsplit(url).hostname or ""
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(host))
    return ".".join(host.split(".")[-2:])


def keys_in(query: str) -> list[str]:
    pairs = [pair.partition("=") for pair in query.split("&")]
    return [unquote(value) for name, _, value in pairs if value and _CREDENTIAL_NAME.search(name)]


def secrets_in(url: str) -> list[str]:
    """What a provider's error page must not repeat."""
    parts = urlsplit(url)
    return [*keys_in(parts.query), *_ACCOUNT_ID.findall(parts.path)]


def credentials_in(
    headers: Mapping[str, str], query: str, names: Sequence[str] = CREDENTIAL_HEADERS
) -> list[str]:
    keys = [headers[name].rpartition(" ")[2] for name in names if name in headers]
    return [*keys, *keys_in(query)] if query else keys


def is_surely_secret(key: str) -> bool:
    """Whether text that holds this can only have it from the key. A short word may be there by chance."""
    has_digit, has_letter = any(map(str.isdigit, key)), any(map(str.isalpha, key))
    is_odd = has_digit and has_letter and (len(key) >= 12 or key.startswith("sk-"))
    return (is_odd or len(key) >= 16) and not _STAND_IN.search(key)


def pieces_of(stream: bytes, fields: Sequence[str]) -> list[re.Match[bytes]]:
    """The JSON texts whose names match one of `fields`. Group 1 is what stands between their quotes."""
    return list(re.finditer(_PIECE % "|".join(fields).encode(), stream))


class Masker:
    """Overwrites secrets with as many asterisks, so that lengths and chunk boundaries hold."""

    def __init__(self, secrets: Iterable[str] = (), are_real: bool = False) -> None:
        self._secrets: list[bytes] = []
        self._doubtful: list[bytes] = []
        self._held = self._held_masked = b""
        self.add(secrets, are_real)

    def add(self, secrets: Iterable[str], are_real: bool = False) -> None:
        """`are_real` is for keys that the user set. What a client sends may be a stand-in."""
        sure, doubtful = _sorted_out(tuple(secrets), are_real)
        self._secrets += sure
        self._doubtful += doubtful

    def for_an_error(self) -> "Masker":
        """Also masks short keys. In a provider's error, unlike a model's reply, they are no chance."""
        masker = Masker()
        masker._secrets = self._secrets + self._doubtful
        return masker

    def lengths_in(self, data: bytes) -> list[int]:
        return sorted({len(secret) for secret in self._secrets if secret in data})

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

    def mask_pieces(self, stream: bytes, fields: Sequence[str]) -> bytes:
        """Masks a secret that is spelled out over the JSON texts whose names match one of `fields`."""
        pieces = pieces_of(stream, fields) if self._secrets else []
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


@lru_cache(maxsize=256)
def _sorted_out(keys: tuple[str, ...], are_real: bool) -> tuple[list[bytes], list[bytes]]:
    """The spellings of those that are surely secret, and of those that may be."""
    possible = [key for key in keys if len(key) >= _SHORTEST_SECRET and not _STAND_IN.search(key)]
    sure = list(filter(is_surely_secret, possible))
    doubtful = [key for key in possible if key not in sure and (are_real or not key.isalpha())]
    return _spellings(sure), _spellings(doubtful)


def _spellings(secrets: list[str]) -> list[bytes]:
    """Each as it is, and as a URL or JSON may escape it."""
    forms = {
        form
        for secret in secrets
        for form in (secret, quote(secret, safe="", errors="replace"), secret.replace("/", "\\/"))
    }
    return [form.encode(errors="replace") for form in forms]


def _overlap(data: bytes, secret: bytes) -> int:
    if not data or data[-1] not in secret:
        return 0
    return next((size for size in range(len(secret) - 1, 0, -1) if data.endswith(secret[:size])), 0)
