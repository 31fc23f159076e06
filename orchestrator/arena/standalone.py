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
from arena.modes.upstreams import Provider
from arena.records import Settings
from arena.report.text import printable
from arena.store import read_run
from arena.traffic import Traffic
from arena_gateway.app import Gateway
from arena_gateway.capture import Exchange
from arena_gateway.client import Client
from arena_gateway.conversation import Refusal
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.sources import Source
from arena_gateway.sources.live import LiveSource, Providers
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Allowance, Live, Replay
from arena_gateway.witness import Witness


@dataclass
class Standalone:
    mode: str
    upstream: str | None = None
    key_env: str | None = None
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
        if self.mode != "live" and (self.key_env or self.max_cost or self.max_requests):
            raise InputError("--key-env, --max-cost and --max-requests need --mode live.")
        if self.mode != "replay" and (self.paced or self.volatile):
            raise InputError("--paced and --volatile need --mode replay.")
        for pattern in self.volatile:
            try:
                re.compile(pattern.encode())
            except re.error as error:
                raise InputError(f"--volatile {pattern!r} is not a regular expression: {error}") from None
        self._providers = Providers()
        self.source = self._make_source()

    @cached_property
    def _provider(self) -> Provider | None:
        return Provider(self.upstream, self.key_env) if self.upstream else None

    @property
    def holds_a_key(self) -> bool:
        return bool(self._provider and any(self._provider.upstream_for(name).key for name in PROTOCOLS))

    def live_terms(self) -> str:
        assert self._provider
        provider = self._provider
        held = {
            name: provider.variable_for(name) or "" for name in PROTOCOLS if provider.upstream_for(name).key
        }
        keys = f"the key in {' or '.join(sorted(set(held.values())))}" if held else "each client's own key"
        if held and len(held) < len(PROTOCOLS):
            keys += f", for {' and '.join(held)} only"
        dollars = f"${self.max_cost:g}" if self.max_cost else "none"
        caps = f"--max-cost: {dollars}. --max-requests: {self.max_requests or 'none'}."
        return f"Forwarding to {provider.name}, with {keys}. {caps}"

    def settings(self) -> Settings:
        provider = self._provider.name if self._provider else None
        return Settings(mode=self.mode, runtime="none", provider=provider, recording=self.recording)

    def app(self, traffic: Traffic | None) -> Gateway:
        return Gateway(standing=_Recording(self.source, traffic), providers=self._providers)

    def _make_source(self) -> Source:
        if self._provider:
            upstreams = {name: self._provider.upstream_for(name) for name in PROTOCOLS}
            return LiveSource(
                Live(upstreams, Allowance("", self.max_cost, self.max_requests)), self._providers
            )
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


class _Recording(Witness):
    def __init__(self, source: Source, traffic: Traffic | None) -> None:
        super().__init__(source, self._record)
        self._traffic = traffic

    def _begin(self, client: Client) -> Exchange:
        if self._traffic and self._traffic.failure:  # or a provider would be paid for what is then lost
            raise Refusal("The gateway cannot write its recording.", status=507)
        return super()._begin(client)

    def _record(self, position: int, exchange: Exchange) -> None:
        if exchange.kind == "miss":
            print(f"Replay miss. {printable(exchange.error or '')}", file=sys.stderr)
        if self._traffic:
            self._traffic.add(position, exchange)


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
