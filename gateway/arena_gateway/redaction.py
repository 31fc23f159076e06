"""The one place that keeps keys, cookies and account ids out of captures, logs and replies."""

import contextlib
import ipaddress
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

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


def request_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: headers[name] for name in _REQUEST_HEADERS if name in headers}


def response_headers(headers: Mapping[str, str]) -> dict[str, str]:
    return {
        name.lower(): value for name, value in headers.items() if name.lower().startswith(_RESPONSE_HEADERS)
    }


def provider_name(url: str) -> str:
    """Enough to tell the provider. Account ids stand in subdomains, paths and queries."""
    host = urlsplit(url).hostname or ""
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(host))
    return ".".join(host.split(".")[-2:])


class Masker:
    """Overwrites secrets with as many asterisks, so that lengths and chunk boundaries hold."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = [secret.encode() for secret in secrets if _could_be_secret(secret)]
        self._held = b""

    def mask(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, b"*" * len(secret))
        return data

    def mask_text(self, text: str) -> str:
        return self.mask(text.encode(errors="replace")).decode()

    def feed(self, chunk: bytes) -> bytes:
        """Holds back only an ending that may be the start of a secret, until the next chunk."""
        data = self.mask(self._held + chunk)
        keep = len(data) - max((_overlap(data, secret) for secret in self._secrets), default=0)
        self._held = data[keep:]
        return data[:keep]

    def flush(self) -> bytes:
        held, self._held = self._held, b""
        return held


def _could_be_secret(key: str) -> bool:
    """Local servers take stand-ins such as "ollama" or "anything", which a model may well say."""
    return len(key) >= (16 if key.isalpha() else 8)


def _overlap(data: bytes, secret: bytes) -> int:
    if not data or data[-1] not in secret:
        return 0
    return next((size for size in range(len(secret) - 1, 0, -1) if data.endswith(secret[:size])), 0)
