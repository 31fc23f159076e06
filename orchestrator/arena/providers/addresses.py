"""Where each provider's requests go, for a program that is not ours."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import urlsplit

from arena.errors import InputError
from arena.providers import Provider
from arena.providers.known import KEY_VARIABLES, dotenv_files
from arena_gateway.protocols import PROTOCOLS, ROUTES
from arena_gateway.spec import Upstream
from arena_worker.job import DUMMY_KEY

AZURE = "azure"
AZURE_VARIABLES = ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL", "AZURE_API_BASE", "AZURE_ENDPOINT")

_ROUTE_OF = {protocol.PROVIDER: protocol for protocol in PROTOCOLS.values()}
_NAMED = re.compile(r"(?P<provider>\w+)=(?P<url>.*)", re.DOTALL)


def stand_in(variable: str) -> str:
    """Tells the gateway which variable a client read its key from."""
    return f"{DUMMY_KEY}-{variable}"


class NamedUpstreams:
    """Those that --upstream gives. A bare URL takes every provider's requests."""

    def __init__(self, texts: Sequence[str], key_env: str | None) -> None:
        named = [
            (each["provider"], each["url"]) if (each := _NAMED.fullmatch(text)) else ("", text)
            for text in texts
        ]
        known = [*_ROUTE_OF, AZURE]
        if not {name for name, _ in named} <= {"", *known}:
            raise InputError(f"--upstream takes a URL, or PROVIDER=URL for one of: {', '.join(known)}.")
        if len(dict(named)) < len(named):
            raise InputError("--upstream gives two URLs for the same provider.")
        if key_env and len(named) > 1:
            raise InputError("--key-env names one key, so it goes with one --upstream.")
        self.providers = {name: Provider(_as_base(name, url), key_env) for name, url in named}

    def find(self, provider: str) -> Upstream | str:
        if found := self.providers.get(provider):
            return found.upstream
        if found := self.providers.get(""):
            return (
                Provider(_as_base(provider, found.url), found.key_env).upstream
                if provider == AZURE
                else found.upstream
            )
        return f"This request is for {provider}, and there is no upstream {provider}=URL."


class OwnUpstreams:
    """Where the program's own variables pointed, and the keys that they held, before we moved them."""

    def __init__(self) -> None:
        self._set = {name: value.strip() for name, value in os.environ.items() if value.strip()}

    @cached_property
    def _in_dotenv(self) -> dict[str, str]:
        from dotenv import dotenv_values

        values = next(
            (dotenv_values(file, encoding="utf-8-sig", interpolate=False) for file in dotenv_files()), {}
        )
        return {name: value.strip() for name, value in values.items() if value and name not in self._set}

    @property
    def keys(self) -> dict[str, str]:
        """By stand-in."""
        names = {*KEY_VARIABLES, *(route.KEY_VARIABLE for route in ROUTES.values() if route.KEY_VARIABLE)}
        return {stand_in(name): self.value_of(name) or "" for name in sorted(names)}

    def value_of(self, name: str) -> str | None:
        return self._set.get(name) or self._in_dotenv.get(name)

    def find(self, provider: str) -> Upstream | str:
        route = _ROUTE_OF.get(provider)
        names = list(route.URL_VARIABLES) if route else list(AZURE_VARIABLES)
        given = {name: url for name in names if (url := self.value_of(name))}
        urls = {_as_base(provider, url) for url in given.values()}
        fix = f"Name the one to use, as the upstream {provider}=URL."
        if len(urls) > 1:
            return (
                f"{' and '.join(given)} differ, so it is not known where this request would have gone. {fix}"
            )
        if route and given and not given.keys() & self._set.keys() and route.KEY_VARIABLE in self._set:
            return f"{min(given)} is in .env and {route.KEY_VARIABLE} is not: the key may be another's. {fix}"
        if not (urls or route):
            return f"{AZURE_VARIABLES[0]} is not set, so this request has nowhere to go."
        try:
            url = Provider(urls.pop() if urls or not route else f"{route.HOME}/v1").url
        except InputError:
            return f"{min(given)} is not a URL that the gateway can use."
        return Upstream(url, stood_for=self.keys)


def _as_base(provider: str, url: str) -> str:
    """From a URL as the provider's SDK takes it, to the one that a route's path is added to."""
    base, mark, query = url.partition("?")
    if provider == AZURE:
        base = re.sub(r"/openai(/.*)?$|/v1/?$", "", base) if urlsplit(url).path else base
    elif provider and "/v1" not in _ROUTE_OF[provider].URL_VARIABLES.values():
        base = base.rstrip("/").removesuffix("/v1") + "/v1"
    return base.rstrip("/") + mark + query if provider else url
