"""Forwards one request to a provider, and each chunk of its reply back at once."""

import asyncio
import os
import time
import urllib.request
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import quote, urlsplit

import aiohttp

from arena_gateway import redaction
from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.playback import play
from arena_gateway.spec import Upstream

LONGEST_REPLY = 64 * 2**20
MOST_CHUNKS = 1_000_000  # each costs about a hundred bytes to keep, however short it is

_NOT_FORWARDED = {
    *("host", "connection", "keep-alive", "te", "upgrade", "expect", "transfer-encoding", "content-length"),
    *("http2-settings", "content-encoding", "cookie", "proxy-authorization"),
}


class Relay:
    def __init__(
        self, exchange: Exchange, connection: Connection, upstream: Upstream, client_may_sign: bool
    ) -> None:
        self._exchange = exchange
        self._connection = connection
        self._upstream = upstream
        route = connection.protocol
        base, _, query = upstream.url.partition("?")
        query = "&".join(filter(None, [query, connection.query]))
        below = quote(route.upstream_path(connection.path), safe="/:@,=+")
        self._url = (base.rstrip("/") + below if below else base) + (query and f"?{query}")
        credentials = (*redaction.CREDENTIAL_HEADERS, *route.CREDENTIAL_HEADERS)
        self._withheld = {*_NOT_FORWARDED, *credentials}
        own = credentials if client_may_sign else ()
        sent = {name: connection.headers[name] for name in own if name in connection.headers}
        self._credentials = dict(_with_real_keys(sent, upstream.stood_for))
        if upstream.key:
            self._credentials = route.sign(upstream.key, self._url, connection.body)
        self._masker = connection.masker
        self._chunks: list[bytes] = []
        self._is_finished = False
        self._began = time.perf_counter()

    async def run(self, providers: ProviderConnections) -> None:
        exchange = self._exchange
        exchange.ending = "cut"  # until it is seen to end otherwise: the gateway itself may be stopped
        wait = asyncio.timeout(None)
        watching = asyncio.create_task(self._end_when_client_leaves(wait))
        try:
            async with wait:
                await self._forward(providers)
            exchange.ending = "complete"
        except (aiohttp.ClientError, OSError, ValueError) as error:
            if wait.expired():
                exchange.ending = "abandoned"
            else:
                exchange.error = self._describe(error)
        finally:
            watching.cancel()
            body = b"".join(self._chunks)
            route = self._connection.protocol
            exchange.response = route.mask_stream(body, self._masker) if exchange.chunk_sizes else body
        if exchange.status is None and exchange.error:
            await self._bad_gateway(exchange.error)

    async def _end_when_client_leaves(self, wait: asyncio.Timeout) -> None:
        await self._connection.left()
        if not self._is_finished:
            wait.reschedule(0)  # which closes the provider's connection

    async def _forward(self, providers: ProviderConnections) -> None:
        connection, exchange = self._connection, self._exchange
        headers = {name: value for name, value in connection.headers.items() if name not in self._withheld}
        async with await providers.request(
            connection.method,
            self._url,
            data=connection.body or None,
            skip_auto_headers=["content-type"],
            headers=headers | self._credentials | {"accept-encoding": "identity"},
            allow_redirects=False,  # a key goes only to the host that the user named
            proxy=_proxy_for(self._upstream.url),
        ) as response:
            if not 200 <= response.status <= 599:
                raise ValueError(f"its reply has the status {response.status}")
            exchange.status, exchange.first_byte = response.status, self._elapsed()
            if response.status >= 300:
                self._masker = self._masker.for_an_error()
            kept = redaction.response_headers(response.headers)
            exchange.response_headers = {name: self._masker.mask_text(kept[name]) for name in kept}
            if response.content.is_eof() and not connection.protocol.is_stream(kept.get("content-type", "")):
                body = self._masker.mask(await response.read())
                self._chunks.append(body)
                await connection.start(
                    response.status, exchange.response_headers | {"content-length": str(len(body))}
                )
                await self._finish(body)
            else:
                await connection.start(response.status, exchange.response_headers)
                await self._stream(response.content)

    async def _stream(self, content: aiohttp.StreamReader) -> None:
        try:
            await self._pass_on(content)
        except aiohttp.ClientError:
            # aiohttp reports a break ahead of the bytes that came before it, and those are the client's.
            content.set_exception(None)  # type: ignore[arg-type]
            content.feed_eof()
            await self._pass_on(content)
            raise
        await self._finish()

    async def _pass_on(self, content: aiohttp.StreamReader) -> None:
        async for chunk, _ in content.iter_chunks():
            if content.total_bytes > LONGEST_REPLY:
                raise ValueError(f"the reply is longer than {LONGEST_REPLY // 2**20} MiB")
            if len(self._chunks) >= MOST_CHUNKS and chunk:
                raise ValueError(f"the reply has more than {MOST_CHUNKS:,} chunks")
            await self._write(self._masker.feed(chunk))
        await self._write(self._masker.flush())

    async def _finish(self, last: bytes = b"") -> None:
        self._is_finished = True  # from here on, the server reports the client as gone
        await self._connection.finish(last)

    async def _write(self, chunk: bytes) -> None:
        if chunk:
            self._chunks.append(chunk)
            self._exchange.chunk_sizes.append(len(chunk))
            self._exchange.chunk_times.append(self._elapsed())
            await self._connection.write(chunk)

    async def _bad_gateway(self, cause: str) -> None:
        exchange = self._exchange
        exchange.status, exchange.ending = 502, "complete"
        exchange.response = self._connection.protocol.render_error(
            ApiError(cause, status=502, code="upstream_unreachable")
        )
        await play(exchange, self._connection)

    def _describe(self, error: Exception) -> str:
        """In our own words: aiohttp's hold the whole URL."""
        if isinstance(error, aiohttp.ClientConnectorError):
            failure = error.os_error
            cause = (
                os.strerror(failure.errno) if isinstance(failure, ConnectionError) and failure.errno else ""
            )
        else:
            cause = str(error) if type(error) is ValueError else ""
        what = "could not be reached" if self._exchange.status is None else "broke off"
        return f"{redaction.provider_name(self._upstream.url)} {what}: {cause or type(error).__name__}"

    def _elapsed(self) -> float:
        return round(time.perf_counter() - self._began, 6)


def _with_real_keys(credentials: dict[str, str], stood_for: dict[str, str]) -> Iterator[tuple[str, str]]:
    """What the client would have sent, had its variables been left alone."""
    for name, value in credentials.items():
        scheme, space, key = value.rpartition(" ")
        if real := stood_for.get(key, key):
            yield name, scheme + space + real


@lru_cache(maxsize=64)
def _proxy_for(url: str) -> str | None:
    """The user's HTTPS_PROXY and NO_PROXY. aiohttp's own look-up costs a thread for each request."""
    parts = urlsplit(url)
    return (
        None if urllib.request.proxy_bypass(parts.netloc) else urllib.request.getproxies().get(parts.scheme)
    )
