"""The environment of a program under test: its clients find the gateway, and no provider's real key."""

import os
import re
from collections.abc import Collection
from urllib.parse import urlsplit

from arena.providers.addresses import AZURE_VARIABLES, stand_in
from arena.providers.known import CHOSEN_ENDPOINTS, KEY_VARIABLES, OTHER_ENDPOINTS, dotenv_files
from arena_gateway.capture import MCP
from arena_gateway.protocols import PROTOCOLS, ROUTES
from arena_gateway.redaction import is_surely_secret
from arena_gateway.server.app import OTHER_PROVIDERS
from arena_worker.job import DUMMY_KEY

_DOTENV_NAME = re.compile(rb"^\W*(?:export\s+)?(\w+)\s*=", re.MULTILINE)


def overrides(
    url: str,
    keep: Collection[str] = (),
    secrets: Collection[str] = (),
    *,
    mcp: Collection[str] = (),
    uses_azure: bool = False,
    traces_keys: bool = False,
) -> dict[str, str]:
    """The variables to set. `secrets` names further ones that hold a key, and `keep` those to leave alone.

    With `traces_keys` each key gets a stand-in of its own, by which the gateway puts the real one back.
    """
    present = {name for name, value in os.environ.items() if value} | _named_in_dotenv()
    present |= {AZURE_VARIABLES[0], "AZURE_OPENAI_API_KEY"} if uses_azure else set()
    endpoints = {
        name: f"{url}{OTHER_PROVIDERS}/{name}"
        for name in [*OTHER_ENDPOINTS, *present.intersection(CHOSEN_ENDPOINTS)]
    }
    endpoints |= {name: url + _azure_path(name) for name in present.intersection(AZURE_VARIABLES)}
    endpoints |= {name: f"{url}{ROUTES[MCP].PATH}{name}" for name in mcp}
    keys = present.intersection([*KEY_VARIABLES, *secrets])
    settings: dict[str, str] = {}
    for route in PROTOCOLS.values():
        endpoints |= {name: url + path for name, path in route.URL_VARIABLES.items()}
        keys.add(route.KEY_VARIABLE)
        settings |= route.CLIENT_SETTINGS
    dummies = {name: stand_in(name) if traces_keys else DUMMY_KEY for name in sorted(keys - set(keep))}
    bypass = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    variables = _without_copies(dummies) | dummies | endpoints
    variables |= {"NO_PROXY": bypass, "no_proxy": bypass} | settings
    return {name: value for name, value in variables.items() if name not in keep}


def _azure_path(name: str) -> str:
    """Some of these variables hold a whole base URL, and others only the host."""
    found = re.search(r"/openai(/.*)?$", urlsplit(os.environ.get(name, "")).path)
    return found[0] if found else "/openai/v1" if name.endswith("BASE_URL") else ""


def _without_copies(dummies: dict[str, str]) -> dict[str, str]:
    """A key is often copied into a variable of the program's own."""
    by_key = {
        key: dummies[name] for name in dummies if is_surely_secret(key := os.environ.get(name, "").strip())
    }
    if not by_key:
        return {}
    any_key = re.compile("|".join(map(re.escape, sorted(by_key, key=len, reverse=True))))
    return {
        name: any_key.sub(lambda found: by_key[found[0]], value)
        for name, value in os.environ.items()
        if any_key.search(value)
    }


def _named_in_dotenv() -> set[str]:
    """A program may load these itself, which by default leaves alone those that are set."""
    return {name.decode() for file in dotenv_files() for name in _DOTENV_NAME.findall(file.read_bytes())}
