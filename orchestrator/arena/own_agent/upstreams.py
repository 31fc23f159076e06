"""The real providers behind a gateway, with the one budget that they share."""

from collections.abc import Sequence

from arena.errors import InputError
from arena.providers import Provider, parse_prices
from arena.providers.addresses import NamedUpstreams, OwnUpstreams
from arena.providers.known import real_keys
from arena_gateway.billing.budget import CAP_MESSAGES, Budget, Caps
from arena_gateway.capture import MCP
from arena_gateway.protocols import ROUTES
from arena_gateway.sources import Source
from arena_gateway.sources.choice import Choice
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.live import LiveSource
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.spec import Live, Upstream

DEFAULT_CAP = 2.0  # dollars, for a cassette


class Upstreams:
    def __init__(
        self,
        providers: ProviderConnections,
        caps: Caps,
        urls: Sequence[str] = (),
        key_env: str | None = None,
        prices: Sequence[str] = (),
    ) -> None:
        """With no `urls`, each request goes where the variables point now, before they are moved."""
        if key_env and not urls:
            raise InputError("--key-env needs --upstream. Without that, each client sends its own key.")
        self._named = NamedUpstreams(urls, key_env) if urls else None
        self._own = OwnUpstreams()
        self._providers, self._caps, self._prices = providers, caps, parse_prices(prices)
        self._budget = Budget(caps)
        self._sources: dict[str, Source | str] = {}
        self.source = Choice(self._source_for)
        self.secrets = [*real_keys([key_env] if key_env else []), *filter(None, self._own.keys.values())]
        self.holds_a_key = self._named is None or any(each.holds_a_key for each in self.named)

    @property
    def named(self) -> list[Provider]:
        return list(self._named.providers.values()) if self._named else []

    def mcp_servers(self, variables: Sequence[str]) -> dict[str, Upstream]:
        """By the path that each has at the gateway."""
        servers = {}
        for name in variables:
            url = self._own.value_of(name)
            try:
                servers[ROUTES[MCP].PATH + name] = Upstream(Provider(url or "").url, stood_for=self._own.keys)
            except InputError:
                raise InputError(
                    f"To reach the MCP server, {name} must hold its http or https URL."
                ) from None
        return servers

    def banner(self) -> str:
        def told(provider: Provider) -> str:
            own = "" if provider.holds_a_key else ", and so with each client's own"
            return f"{provider.name}, with {provider.describe_key()}{own}"

        where = "; and to ".join(map(told, self.named)) or "each client's own provider, with its own key"
        dollars = f"${self._caps.dollars:g}" if self._caps.dollars else "none"
        return (
            f"Forwarding to {where}. --max-cost: {dollars}. --max-requests: {self._caps.requests or 'none'}."
        )

    def loose_cap(self) -> str | None:
        """Why --max-cost could not do its job, if it could not."""
        cap = self._budget.cannot_bind()
        return CAP_MESSAGES[cap] if cap else None

    def _source_for(self, connection: Connection) -> Source | str:
        provider = connection.protocol.provider_of(connection.path)
        if provider not in self._sources:
            found = (self._named or self._own).find(provider)
            self._sources[provider] = (
                found
                if isinstance(found, str)
                else LiveSource(Live(found, self._prices), self._providers, self._budget)
            )
        return self._sources[provider]
