"""The gateway alone, for a client that is not one of our workers."""

import ipaddress
import re
import socket
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from arena.errors import InputError
from arena.own_agent.recorder import Traffic
from arena.providers import Provider, parse_prices
from arena.providers.known import real_keys
from arena.records import Settings
from arena.store import read_run
from arena.util.text import printable
from arena_gateway.billing.budget import CAP_MESSAGES, Budget, Caps
from arena_gateway.capture import Exchange
from arena_gateway.conversation import ApiError
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Session
from arena_gateway.sources import Source
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live import LiveSource
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Live, Replay


@dataclass
class Proxy:
    mode: str
    upstream: str | None = None
    key_env: str | None = None
    price: Sequence[str] = ()
    max_cost: float | None = None
    max_requests: int | None = None
    recording: str | None = None
    paced: bool | None = None
    volatile: Sequence[str] = ()

    def __post_init__(self) -> None:
        if (self.mode == "live") != bool(self.upstream):
            raise InputError("--mode live and --upstream URL go together.")
        if (self.mode == "replay") != bool(self.recording):
            raise InputError("--mode replay and --from RUN go together.")
        if self.mode != "live" and (self.key_env or self.price or self.max_cost or self.max_requests):
            raise InputError("--key-env, --price, --max-cost and --max-requests need --mode live.")
        if self.mode != "replay" and (self.paced or self.volatile):
            raise InputError("--paced and --volatile need --mode replay.")
        for pattern in self.volatile:
            try:
                re.compile(pattern)
            except re.error as error:
                raise InputError(f"--volatile {pattern!r} is not a regular expression: {error}") from None
        self._providers = ProviderConnections()
        self._budget = Budget(Caps(self.max_requests, self.max_cost))
        self.source = self._make_source()

    @cached_property
    def _provider(self) -> Provider | None:
        return Provider(self.upstream, self.key_env) if self.upstream else None

    @property
    def holds_a_key(self) -> bool:
        return bool(self._provider and self._provider.holds_a_key)

    def banner(self) -> str:
        assert self._provider
        key = self._provider.describe_key()
        if not self.holds_a_key:
            key += ", and so with each client's own"
        dollars = f"${self.max_cost:g}" if self.max_cost else "none"
        caps = f"--max-cost: {dollars}. --max-requests: {self.max_requests or 'none'}."
        return f"Forwarding to {self._provider.name}, with {key}. {caps}"

    def loose_cap(self) -> str | None:
        """Why --max-cost could not do its job, if it could not."""
        cap = self._budget.cannot_bind()
        return CAP_MESSAGES[cap] if cap else None

    def settings(self) -> Settings:
        provider = self._provider.name if self._provider else None
        return Settings(
            mode=self.mode,
            runtime="none",
            provider=provider,
            recording=self.recording,
            volatile=list(self.volatile),
        )

    def app(
        self, traffic: Traffic | None, source: Source | None = None, host_names: Sequence[str] | None = ()
    ) -> Gateway:
        secrets = real_keys([self.key_env] if self.key_env else [])
        recording = _Recording(source or self.source, traffic, secrets)
        return Gateway(default_session=recording, providers=self._providers, host_names=host_names)

    def _make_source(self) -> Source:
        if self._provider:
            live = Live(self._provider.upstream, parse_prices(self.price))
            return LiveSource(live, self._providers, self._budget)
        if self.recording:
            with read_run(Path(self.recording)) as store:
                declared = [
                    each
                    for record in store.manifest.frameworks.values()
                    for each in record.declaration.volatile
                ]
                return ReplaySource(
                    Replay(list(store.exchanges()), [*declared, *self.volatile], bool(self.paced))
                )
        return MockSource()


class _Recording(Session):
    def __init__(self, source: Source, traffic: Traffic | None, secrets: Sequence[str]) -> None:
        super().__init__(source, self._record, secrets)
        self._traffic = traffic
        self._said: set[str] = set()

    def _begin(self, connection: Connection) -> Exchange:
        if self._traffic and self._traffic.failure:  # or a provider would be paid for what is then lost
            raise ApiError("The gateway cannot write its recording.", status=507)
        return super()._begin(connection)

    def _record(self, position: int, exchange: Exchange) -> None:
        if exchange.kind == "miss":
            print(f"Replay miss. {printable(exchange.error or '')}", file=sys.stderr)
        if (hint := _hint(exchange)) and hint not in self._said:
            self._said.add(hint)
            print(hint, file=sys.stderr)
        if self._traffic:
            self._traffic.add(position, exchange)


def _hint(exchange: Exchange) -> str | None:
    """A client may swallow these errors, or show them without their cause."""
    if exchange.kind == "over_budget":
        return exchange.error
    if exchange.real and exchange.status == 404:
        return "The provider answered 404. Check the model's name, and that --upstream ends in /v1."
    if exchange.real and exchange.status == 401:
        return "The provider refused the key. --key-env NAME gives it the one in that variable."
    return None


def unserved_provider(app: Gateway) -> str | None:
    """Why the program was not tested, if it called a provider whose protocol the gateway does not speak."""
    if not app.other_providers:
        return None
    return (
        f"The program called the provider of {', '.join(app.other_providers)}, which wirearena does not "
        "serve. Nothing was sent to it. Use OPENAI_BASE_URL or ANTHROPIC_BASE_URL."
    )


def listen(host: str, port: int, holds_a_key: bool = False) -> socket.socket:
    try:
        address = socket.gethostbyname(host)
        if holds_a_key and not ipaddress.ip_address(address).is_loopback:
            raise InputError(
                f"Anyone who reaches {host} could spend your key. Unset it, and let clients send theirs."
            )
        return socket.create_server((address, port), backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
