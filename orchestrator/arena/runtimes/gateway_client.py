"""The orchestrator's side of the gateway's control API."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable

import aiohttp
import msgspec

from arena.errors import HarnessError, Interrupted
from arena_gateway.billing.budget import Claim, Payer, Settlement
from arena_gateway.capture import Capture
from arena_gateway.spec import TrialSpec

_payment: msgspec.json.Decoder[Claim | Settlement] = msgspec.json.Decoder(Claim | Settlement)


class GatewayError(HarnessError):
    pass


class GatewayLost(GatewayError, Interrupted):
    """It does not answer, or it has restarted and forgotten the trial."""


class GatewayClient:
    def __init__(
        self,
        session: aiohttp.ClientSession,
        url: str,
        secret: str,
        url_for_workers: str | None = None,
        route: Callable[[str], str] = str,
    ) -> None:
        self._session = session
        self._url = url
        self._url_for_workers = url_for_workers or url
        self._route = route
        self._headers = {"authorization": f"Bearer {secret}"}

    async def open_trial(self, spec: TrialSpec) -> str:
        return (await self._request("POST", "/trials", msgspec.msgpack.encode(spec))).decode()

    def trial_url(self, token: str) -> str:
        """As a worker reaches it."""
        return f"{self._url_for_workers}/t/{token}"

    def reachable(self, upstream_url: str) -> str:
        """The URL as the gateway reaches it: a container has its own loopback. Raises InputError."""
        return self._route(upstream_url)

    async def begin_leg(self, token: str) -> None:
        await self._request("POST", f"/trials/{token}/legs")

    @contextlib.asynccontextmanager
    async def paying(self, token: str, payer: Payer) -> AsyncIterator[None]:
        """Lets `payer` rule on the trial's requests to its provider. Close the trial before leaving."""
        answering: set[asyncio.Task[None]] = set()

        async def answer(claim: Claim) -> None:
            verdict = msgspec.msgpack.encode(await payer.claim(claim))
            with contextlib.suppress(GatewayLost):
                await self._request("POST", f"/trials/{token}/claims/{claim.id}", verdict)

        async def follow(events: aiohttp.StreamReader) -> None:
            with contextlib.suppress(aiohttp.ClientError):  # the gateway is lost, as closing will show
                async for line in events:
                    if isinstance(event := _payment.decode(line), Claim):
                        answering.add(group.create_task(answer(event)))
                    else:
                        payer.settle(event)
            for task in answering:
                task.cancel()

        # On a connection of its own, which the session's limits on number and time do not bind.
        url, forever = f"{self._url}/control/trials/{token}/claims", aiohttp.ClientTimeout()
        async with contextlib.AsyncExitStack() as stack:
            try:
                request = aiohttp.request("GET", url, headers=self._headers, timeout=forever)
                response = await stack.enter_async_context(request)
                response.raise_for_status()
            except aiohttp.ClientError:
                raise GatewayLost(f"The gateway at {self._url} does not answer.") from None
            try:
                async with asyncio.TaskGroup() as group:
                    group.create_task(follow(response.content))
                    yield
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None

    async def close_trial(self, token: str) -> Capture:
        content = await self._request("DELETE", f"/trials/{token}")
        return msgspec.msgpack.decode(content, type=Capture, ext_hook=lambda _, raw: msgspec.json.decode(raw))

    async def _request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        try:
            url = f"{self._url}/control{path}"
            async with self._session.request(method, url, data=body, headers=self._headers) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise GatewayLost(f"The gateway at {self._url} does not answer: {error}") from None
        if response.status == 404 and path.startswith("/trials/"):
            raise GatewayLost(f"The gateway at {self._url} no longer knows the trial.")
        if not response.ok:
            raise GatewayError(f"The gateway answered {response.status}: {content.decode()}")
        return content
