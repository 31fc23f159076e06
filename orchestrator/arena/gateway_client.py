"""The orchestrator's side of the gateway's control API."""

import aiohttp
import msgspec

from arena.errors import HarnessError
from arena_gateway.capture import Capture
from arena_gateway.spec import TrialSpec


class GatewayError(HarnessError):
    pass


class GatewayClient:
    def __init__(self, session: aiohttp.ClientSession, url: str, secret: str) -> None:
        self._session = session
        self._url = url
        self._headers = {"authorization": f"Bearer {secret}"}

    async def open_trial(self, spec: TrialSpec) -> str:
        return (await self._request("POST", "/trials", msgspec.msgpack.encode(spec))).decode()

    def trial_url(self, token: str) -> str:
        """As a worker reaches it."""
        return f"{self._url}/t/{token}"

    async def begin_leg(self, token: str) -> None:
        await self._request("POST", f"/trials/{token}/legs")

    async def close_trial(self, token: str) -> Capture:
        return msgspec.msgpack.decode(await self._request("DELETE", f"/trials/{token}"), type=Capture)

    async def _request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        try:
            url = f"{self._url}/control{path}"
            async with self._session.request(method, url, data=body, headers=self._headers) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise GatewayError(f"The gateway at {self._url} does not answer: {error}") from None
        if not response.ok:
            raise GatewayError(f"The gateway answered {response.status}: {content.decode()}")
        return content
