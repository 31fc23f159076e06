"""The model traffic in one of vcrpy's cassettes, or in a HAR file. No header but a reply's type is kept."""

import base64
import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from arena.arenas import limits
from arena.arenas.yaml_source import YamlSource
from arena.errors import InputError
from arena.importing import Say
from arena.providers.known import key_variable_of, real_keys
from arena.recordings.cassette_reader import metered
from arena_gateway import redaction
from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.protocols import ROUTES, route_for
from arena_gateway.protocols.any_path import AnyPath
from arena_gateway.sources.compression import decompress
from arena_gateway.sources.connection import LARGEST_BODY

_SECRET_HEADER = re.compile(r"auth|key|token$|secret|cookie|organization|project|signature")
_TELEMETRY = "/traces/"  # which is turned off under the gateway, and so would never be asked for


@dataclass
class _Message:
    headers: dict[str, str]
    body: bytes


@dataclass
class _Interaction:
    method: str
    url: str
    request: _Message
    status: int
    response: _Message


def exchanges_in(path: Path, say: Say) -> list[Exchange]:
    try:
        interactions = list(_interactions(path))
        hosts = {urlsplit(each.url).hostname for each in interactions if _fixed_path(each.url)}
    except (LookupError, TypeError, AttributeError, ValueError, msgspec.DecodeError) as error:
        raise InputError(
            f"{path} is not a cassette of vcrpy's or a HAR file: {type(error).__name__}: {error}"
        ) from None
    masker = redaction.Masker([*real_keys(), *(key for each in interactions for key in _secrets(each))])
    exchanges, left_out = [], Counter[str]()
    for each in interactions:
        if exchange := _exchange(each, hosts, masker):
            exchanges.append(metered(exchange))
        else:
            left_out[redaction.provider_name(each.url)] += 1
    for host, count in left_out.items():
        say(f"Left out the requests to {host} that are on no route of the gateway's ({count:,}).")
    if not exchanges:
        raise InputError(f"{path} holds no request to OpenAI, Azure, Anthropic or a server like them.")
    return exchanges


def _interactions(path: Path) -> Iterator[_Interaction]:
    content = limits.read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    data = (
        msgspec.json.decode(content) if content.lstrip()[:1] == b"{" else YamlSource(path, binary=True).data
    )
    if "log" in data:
        yield from map(_of_har, data["log"]["entries"])
    else:
        yield from map(_of_vcr, data["interactions"])


def _of_vcr(entry: Any) -> _Interaction:
    def message(written: Any) -> _Message:
        """Its integrations and serializers each have their own place for the body."""
        headers = {name.lower(): _joined(value) for name, value in (written.get("headers") or {}).items()}
        body = written.get("body", written.get("content"))
        body = body.get("string", body) if isinstance(body, dict) else body
        return _Message(headers, _as_bytes(written.get("parsed_body", body)))

    request, response = entry["request"], entry["response"]
    status = response.get("status_code") or response["status"]["code"]
    return _Interaction(request["method"], request["uri"], message(request), int(status), message(response))


def _of_har(entry: Any) -> _Interaction:
    def message(written: Any, content: Any) -> _Message:
        headers = {each["name"].lower(): each["value"] for each in written.get("headers", [])}
        headers.setdefault("content-type", content.get("mimeType") or "")
        headers.pop("content-encoding", None)  # a HAR file holds the decoded body
        text = content.get("text") or ""
        return _Message(
            headers, base64.b64decode(text) if content.get("encoding") == "base64" else text.encode()
        )

    request, response = entry["request"], entry["response"]
    asked, given = (
        message(request, request.get("postData") or {}),
        message(response, response.get("content") or {}),
    )
    return _Interaction(request["method"], request["url"], asked, int(response["status"]), given)


def _joined(value: object) -> str:
    values = value if isinstance(value, list) else [value]
    return ", ".join(each.decode("latin-1") if isinstance(each, bytes) else str(each) for each in values)


def _as_bytes(body: object) -> bytes:
    if body is None or isinstance(body, bytes):
        return body or b""
    return body.encode() if isinstance(body, str) else msgspec.json.encode(body, enc_hook=float)


def _secrets(each: _Interaction) -> Iterator[str]:
    yield from redaction.secrets_in(each.url)
    for name, value in [*each.request.headers.items(), *each.response.headers.items()]:
        if _SECRET_HEADER.search(name) and "ratelimit" not in name:
            yield from re.findall(r"[^\s;,=]+", value.partition(";")[0] if name == "set-cookie" else value)


def _fixed_path(url: str) -> str | None:
    """The gateway's path for a chat or for embeddings, wherever a provider has it."""
    path = urlsplit(url).path
    fixed = (route.PATH for route in ROUTES.values() if route.ONLY_POST and path.endswith(route.PATH))
    return next((_azure_path(url) or f"/v1{each}" for each in fixed), None)


def _azure_path(url: str) -> str | None:
    parts = urlsplit(url)
    is_azure = "/openai/deployments/" in parts.path or "azure" in (parts.hostname or "")
    return parts.path[parts.path.index("/openai/") :] if is_azure and "/openai/" in parts.path else None


def _exchange(each: _Interaction, hosts: set[str | None], masker: redaction.Masker) -> Exchange | None:
    parts = urlsplit(each.url)
    path = _fixed_path(each.url) if each.method == "POST" else None
    is_a_provider = parts.hostname in hosts or key_variable_of(parts.hostname or "")
    if path is None and is_a_provider and "/v1/" in parts.path and _TELEMETRY not in parts.path:
        path = _azure_path(each.url) or parts.path[parts.path.index("/v1/") :]
    route = route_for(path, each.request.headers) if path else None
    if not (path and route and 200 <= each.status <= 599) or each.method == "OPTIONS":
        return None
    if not isinstance(route, AnyPath) and not each.request.body:  # the recorder did not keep it
        return None
    request = _decoded(each.request)
    kept = redaction.response_headers(each.response.headers)
    return Exchange(
        protocol=route.NAME,
        kind="turn",
        real=True,
        method=each.method,
        path=path,
        query="&".join(pair for pair in parts.query.split("&") if not redaction.keys_in(pair)),
        request=masker.mask(request),
        masked=masker.lengths_in(request),
        status=each.status,
        response=route.mask_stream(
            (masker.for_an_error() if each.status >= 300 else masker).mask(_decoded(each.response)), masker
        ),
        response_headers=kept,
    )


def _decoded(message: _Message) -> bytes:
    """vcrpy may have decoded a body, and left its header."""
    with contextlib.suppress(ApiError):
        return decompress(message.body, message.headers.get("content-encoding", "identity"), LARGEST_BODY)
    return message.body
