"""Connections to providers."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import aiohttp


class ProviderConnections:
    """The connections that a gateway's live requests share."""

    def __init__(self) -> None:
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    @property
    def session(self) -> aiohttp.ClientSession:
        return self._session(keep_alive=True)

    async def request(self, method: str, url: str, **options: Any) -> aiohttp.ClientResponse:
        """A provider may close an idle connection just as it is reused. The request then takes a new one."""
        use = _Use()
        try:
            return await self.session.request(method, url, trace_request_ctx=use, **options)
        except (aiohttp.ServerDisconnectedError, aiohttp.ClientOSError, aiohttp.ClientConnectionResetError):
            if not use.is_reuse:
                raise
        return await self._session(keep_alive=False).request(method, url, **options)

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _session(self, keep_alive: bool) -> aiohttp.ClientSession:
        if keep_alive not in self._sessions:
            tracing = aiohttp.TraceConfig()
            tracing.on_connection_reuseconn.append(_note_reuse)
            self._sessions[keep_alive] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, force_close=not keep_alive),
                cookie_jar=aiohttp.DummyCookieJar(),
                # How long to wait for a reply is the client's choice: when it leaves, so do we.
                timeout=aiohttp.ClientTimeout(total=None, connect=30),
                trace_configs=[tracing],
            )
        return self._sessions[keep_alive]


@dataclass
class _Use:
    is_reuse: bool = False


async def _note_reuse(_: aiohttp.ClientSession, context: SimpleNamespace, __: object) -> None:
    if context.trace_request_ctx:
        context.trace_request_ctx.is_reuse = True
