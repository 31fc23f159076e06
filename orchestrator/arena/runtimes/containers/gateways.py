"""A stack's gateways, which take trials in turn."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable

import aiohttp

from arena.errors import ArenaError, HarnessError, InputError
from arena.runtimes.containers.daemon import in_thread
from arena.runtimes.containers.layout import REBUILD, gateway_fingerprint
from arena.runtimes.containers.stack import GatewayAddress, Stack
from arena.runtimes.containers.workers.pool import PATIENCE
from arena.runtimes.gateway_client import GatewayClient

# So that a gateway that was away gets trials again.
_LOOK_AGAIN_AFTER = 5.0


class Gateways:
    def __init__(self, session: aiohttp.ClientSession, stack: Stack, route: Callable[[str], str]) -> None:
        self._session = session
        self._stack = stack
        self._route = route
        self._fingerprint = gateway_fingerprint()
        self._clients: dict[GatewayAddress, GatewayClient] = {}
        self._turns = itertools.cycle(self._clients.values())
        self._published: dict[str, str] = {}
        self._looking = asyncio.Lock()
        self._looked_at = 0.0

    def __len__(self) -> int:
        return len(self._clients)

    def next(self) -> GatewayClient:
        return next(self._turns)

    def published(self, trial_url: str) -> str:
        """The same trial, for a worker on another host."""
        inner_url, separator, token = trial_url.partition("/t/")
        return self._published[inner_url] + separator + token

    async def find(self) -> None:
        """Waits for at least one gateway that answers."""
        asked_at = time.monotonic()
        async with self._looking:
            while self._looked_at < asked_at:  # or another caller has just looked
                try:
                    await self._look()
                except HarnessError:
                    if time.monotonic() - asked_at > PATIENCE:
                        raise
                    await asyncio.sleep(0.1)

    async def keep_looking(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_AGAIN_AFTER)
            with contextlib.suppress(ArenaError):
                await self._look()

    async def _look(self) -> None:
        started = time.monotonic()
        secret = await in_thread(lambda: self._stack.secret("gateway"))
        addresses = await in_thread(self._stack.gateways)
        answers = await asyncio.gather(*map(self._answers, addresses))
        if not any(answers):
            raise HarnessError("No gateway of the stack answers. `docker compose logs gateway` may say why.")
        self._clients = {
            address: self._clients.get(address)
            or GatewayClient(self._session, address.url, secret, address.inner_url, self._route)
            for address in itertools.compress(addresses, answers)
        }
        self._published |= {address.inner_url: address.url for address in self._clients}
        self._turns = itertools.cycle(self._clients.values())
        self._looked_at = max(self._looked_at, started)

    async def _answers(self, address: GatewayAddress) -> bool:
        try:
            async with asyncio.timeout(5), self._session.get(f"{address.url}/fingerprint") as response:
                fingerprint = await response.text()
        except (aiohttp.ClientError, TimeoutError):
            return False
        if fingerprint != self._fingerprint:
            raise InputError(f"The stack's gateway was built from other locks or code. {REBUILD}")
        return True
