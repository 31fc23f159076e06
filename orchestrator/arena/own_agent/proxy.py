"""The gateway alone, for a client that is not one of our workers."""

import ipaddress
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from arena.errors import InputError
from arena.own_agent.cassette import Cassette, Record, explain_miss
from arena.own_agent.upstreams import DEFAULT_CAP, Upstreams
from arena.own_agent.watching import Watched
from arena.providers.addresses import AZURE
from arena.providers.known import real_keys
from arena.recordings.cassette_reader import is_cassette, metered
from arena.recordings.recorder import Traffic
from arena.records import Settings
from arena.store import read_run
from arena_gateway.billing.budget import Caps
from arena_gateway.capture import MCP, Exchange
from arena_gateway.protocols import ROUTES
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Recorder, Session
from arena_gateway.sources import Source
from arena_gateway.sources.choice import Choice
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.mcp import McpSource
from arena_gateway.sources.mock import MockSource
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Replay


@dataclass
class Proxy:
    mode: str
    upstream: str | Sequence[str] | None = None
    key_env: str | None = None
    price: Sequence[str] = ()
    max_cost: float | None = None
    max_requests: int | None = None
    recording: str | None = None  # a run's folder, or a cassette
    paced: bool | None = None
    volatile: Sequence[str] = ()
    mcp: Sequence[str] = ()  # the variables that hold the URLs of MCP servers
    record: Record = "none"  # for a cassette
    record_command: str = "arena wrap --cassette FILE --record missing -- COMMAND"

    def __post_init__(self) -> None:
        urls = [self.upstream] if isinstance(self.upstream, str) else list(self.upstream or [])
        self._check(urls)
        self._providers = ProviderConnections()
        self.upstreams: Upstreams | None = None
        if self.is_live:
            is_default = self.record != "none" and self.max_cost is None
            caps = Caps(
                self.max_requests, DEFAULT_CAP if is_default else self.max_cost, strict=not is_default
            )
            self.upstreams = Upstreams(self._providers, caps, urls, self.key_env, self.price)
        self.cassette: Cassette | None = None
        self.source, self._recorded, volatile = self._make_source()
        # A script's tools are real. Only a replay has no effect.
        relay = self.upstreams or (
            Upstreams(self._providers, Caps()) if self.mcp and self.mode == "mock" else None
        )
        self.mcp_source = McpSource(
            self._recorded, volatile, relay.mcp_servers(self.mcp) if relay else {}, self._providers
        )

    def _check(self, urls: list[str]) -> None:
        if (self.mode == "replay") != bool(self.recording):
            raise InputError("--mode replay and --from RUN go together.")
        if not self.is_live and (urls or self.key_env or self.price or self.max_cost or self.max_requests):
            raise InputError(
                "--upstream, --key-env, --price, --max-cost and --max-requests need --mode live, or --record."
            )
        if self.mode != "replay" and (self.paced or self.volatile):
            raise InputError("--paced and --volatile need --mode replay.")
        check_patterns(self.volatile)
        check_variables(self.mcp)

    @property
    def is_live(self) -> bool:
        return self.mode == "live" or self.record != "none"

    @property
    def holds_a_key(self) -> bool:
        return bool(self.upstreams and self.upstreams.holds_a_key)

    @property
    def uses_azure(self) -> bool:
        return uses_azure(self._recorded)

    def settings(self) -> Settings:
        named = self.upstreams.named if self.upstreams else []
        return Settings(
            mode="live" if self.is_live else self.mode,
            runtime="none",
            provider=", ".join(provider.name for provider in named) or None,
            recording=self.recording,
            volatile=list(self.volatile),
        )

    def app(
        self, traffic: Traffic | None, source: Source | None = None, host_names: Sequence[str] | None = ()
    ) -> Gateway:
        recorders: list[Recorder] = [traffic.add] if traffic else []
        recorders += [self.cassette.note] if self.cassette else []
        self.session = Watched(
            Choice(
                lambda request: self.mcp_source if request.protocol.NAME == MCP else source or self.source
            ),
            self.upstreams.secrets if self.upstreams else real_keys(),
            recorders,
            partial(explain_miss, self.cassette),
            cannot_record=lambda: traffic and traffic.failure,
        )
        return Gateway(default_session=self.session, providers=self._providers, host_names=host_names)

    def _make_source(self) -> tuple[Source, list[Exchange], list[str]]:
        """With the exchanges that it replays, and their volatile patterns."""
        live, volatile = self.upstreams.source if self.upstreams else None, list(self.volatile)
        if not self.recording:
            return live or MockSource(), [], []
        if self.record != "none" or is_cassette(Path(self.recording)):
            self.cassette = Cassette(
                Path(self.recording), self.record, volatile, live, self.record_command, bool(self.paced)
            )
            recorded = list(map(metered, self.cassette.recorded))
            return self.cassette.source, recorded, volatile
        with read_run(Path(self.recording)) as store:
            volatile += [
                each for record in store.manifest.frameworks.values() for each in record.declaration.volatile
            ]
            recorded = list(store.exchanges())
        return ReplaySource(Replay(recorded, volatile, bool(self.paced))), recorded, volatile


def check_patterns(patterns: Sequence[str]) -> None:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.error as error:
            raise InputError(f"--volatile {pattern!r} is not a regular expression: {error}") from None


def check_variables(names: Sequence[str]) -> None:
    if not all(re.fullmatch(r"\w+", name, re.ASCII) for name in names):
        raise InputError(
            "--mcp takes the name of the variable from which the program reads the server's URL."
        )


def uses_azure(recorded: list[Exchange]) -> bool:
    """Its client needs variables that a machine which only replays may lack."""
    return any(
        each.protocol in ROUTES and ROUTES[each.protocol].provider_of(each.path) == AZURE for each in recorded
    )


def unserved_provider(session: Session) -> str | None:
    """Why the program was not tested, if it called a provider whose protocol the gateway does not speak."""
    if not session.other_providers:
        return None
    return (
        f"The program called the provider of {', '.join(session.other_providers)}, which wirearena does not "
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
