"""The one gateway of a pytest process. Each test has a model of its own behind it."""

import contextlib
import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from arena.own_agent.cassette import Cassette, Record
from arena.own_agent.environment import overrides
from arena.own_agent.in_process import in_background
from arena.own_agent.proxy import check_patterns, check_variables, uses_azure
from arena.own_agent.upstreams import DEFAULT_CAP, Upstreams
from arena.providers.addresses import AZURE_VARIABLES
from arena.providers.known import key_variable_of, real_keys
from arena.testing import Model
from arena_gateway.billing.budget import Caps
from arena_gateway.capture import Exchange
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Session
from arena_gateway.sources.choice import Choice
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.mcp import McpSource

OPT_IN = (
    "A client that is made at import, or in a long-lived fixture, needs the setting arena_at_import = true."
)
_NO_TEST = "This request came outside any test that has the marker `arena` or the fixture `arena_model`."


@dataclass(frozen=True)
class Options:
    record: Record
    upstreams: Sequence[str]
    key_env: str | None
    prices: Sequence[str]
    max_cost: float | None
    keep_env: Sequence[str]
    mcp: Sequence[str]


@dataclass(frozen=True)
class Marked:
    """What a test's marker asks for."""

    path: Path
    command: str  # that records it
    volatile: Sequence[str]
    mcp: Sequence[str]
    allow_unplayed: bool


class Server:
    def __init__(self, options: Options, stack: contextlib.ExitStack) -> None:
        """Reads the providers' variables, so it comes before any is moved."""
        check_variables(options.mcp)
        self._options = options
        self._providers = ProviderConnections()
        self._idle = Session(Choice(lambda _: _NO_TEST))
        self._app = Gateway(default_session=self._idle, providers=self._providers)
        self._secrets = real_keys([options.key_env] if options.key_env else [])
        names = [*AZURE_VARIABLES, *(name for each in PROTOCOLS.values() for name in each.URL_VARIABLES)]
        self._own_hosts = {_host(os.environ.get(name, "")) for name in names} - {
            None,
            "localhost",
            "127.0.0.1",
        }
        self._marked: Model | None = None
        self._serves_all_tests = self._is_guarding = False
        self.upstreams = self._open_upstreams() if options.record != "none" else None
        self.url = stack.enter_context(in_background(self._app))

    def variables_for_all_tests(self) -> dict[str, str]:
        """From now on the gateway has one URL, which leads to whichever test is running."""
        self._serves_all_tests = True
        return self._variables(self.url, self._options.mcp)

    @contextlib.contextmanager
    def model(self, marked: Marked | None) -> Iterator[tuple[Model, dict[str, str]]]:
        """Yields a test's model, with the variables that lead to it."""
        names = [*self._options.mcp, *(marked.mcp if marked else [])]
        model = self._with_cassette(marked, names) if marked else Model(self._mcp([], [], []), self._secrets)
        token = secrets.token_urlsafe(12)
        model.url = self.url if self._serves_all_tests else f"{self.url}/t/{token}"
        self._app.guests[token] = model.session
        self._app.default_session = model.session if self._serves_all_tests else self._idle
        self._marked = model if marked else None
        try:
            is_on_azure = bool(model.cassette and uses_azure(model.cassette.recorded))
            yield model, self._variables(model.url, names if marked else [], is_on_azure)
        finally:
            model.wait_for_open_requests()
            self._marked, self._app.default_session = None, self._idle
            del self._app.guests[token]

    def _with_cassette(self, marked: Marked, mcp: list[str]) -> Model:
        check_patterns(marked.volatile)
        check_variables(mcp)
        live = self.upstreams.source if self.upstreams else None
        cassette = Cassette(marked.path, self._options.record, marked.volatile, live, marked.command)
        known = self.upstreams.secrets if self.upstreams else self._secrets
        model = Model(self._mcp(cassette.recorded, marked.volatile, mcp), known)
        model.insert(cassette, marked.allow_unplayed)
        if not self._is_guarding:  # a hook cannot be removed, so it waits for the first marked test
            self._is_guarding = True
            sys.addaudithook(self._stop_a_direct_request)
        return model

    def _mcp(self, recorded: list[Exchange], volatile: Sequence[str], names: Sequence[str]) -> McpSource:
        servers = self.upstreams.mcp_servers(names) if self.upstreams else {}
        return McpSource(recorded, volatile, servers, self._providers)

    def _variables(self, url: str, mcp: Sequence[str], is_on_azure: bool = False) -> dict[str, str]:
        options, traces_keys = self._options, bool(self.upstreams and not self.upstreams.named)
        hidden = [options.key_env] if options.key_env else []
        return overrides(
            url, options.keep_env, hidden, mcp=mcp, uses_azure=is_on_azure, traces_keys=traces_keys
        )

    def _open_upstreams(self) -> Upstreams:
        options = self._options
        processes = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))  # each has a gateway, and a share
        caps = Caps(
            dollars=(options.max_cost or DEFAULT_CAP) / processes, strict=options.max_cost is not None
        )
        return Upstreams(self._providers, caps, options.upstreams, options.key_env, options.prices)

    def _stop_a_direct_request(self, event: str, arguments: tuple[object, ...]) -> None:
        """A client that was made before the variables were moved would spend real money in a replay."""
        if event != "socket.getaddrinfo" or self._marked is None:
            return
        host = arguments[0].decode("latin-1") if isinstance(arguments[0], bytes) else str(arguments[0])
        if host in self._own_hosts or key_variable_of(host):
            self._marked.problems.append(f"A client tried to reach its provider past the cassette. {OPT_IN}")
            raise ConnectionRefusedError(self._marked.problems[-1])


def _host(url: str) -> str | None:
    with contextlib.suppress(ValueError):
        return urlsplit(url).hostname
    return None
