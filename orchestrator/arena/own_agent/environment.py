"""The environment of a program under test: its clients find the gateway, and no provider's real key."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from arena.providers.known import CHOSEN_ENDPOINTS, KEY_VARIABLES, OTHER_ENDPOINTS
from arena_gateway.protocols import ROUTES
from arena_gateway.redaction import is_surely_secret
from arena_gateway.server.app import OTHER_PROVIDERS
from arena_worker.job import DUMMY_KEY

_DOTENV_NAME = re.compile(rb"^\W*(?:export\s+)?(\w+)\s*=", re.MULTILINE)


def overrides(url: str, keep: Collection[str] = (), secrets: Collection[str] = ()) -> dict[str, str]:
    """The variables to set. `secrets` names further ones that hold a key, and `keep` those to leave alone."""
    present = {name for name, value in os.environ.items() if value} | _named_in_dotenv()
    endpoints = {
        name: f"{url}{OTHER_PROVIDERS}/{name}"
        for name in [*OTHER_ENDPOINTS, *present.intersection(CHOSEN_ENDPOINTS)]
    }
    keys = present.intersection([*KEY_VARIABLES, *secrets])
    settings: dict[str, str] = {}
    for route in ROUTES.values():
        endpoints |= {name: url + path for name, path in route.URL_VARIABLES.items()}
        keys.add(route.KEY_VARIABLE)
        settings |= route.CLIENT_SETTINGS
    bypass = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    variables = _without_copies(keys - set(keep)) | dict.fromkeys(keys, DUMMY_KEY) | endpoints
    variables |= {"NO_PROXY": bypass, "no_proxy": bypass} | settings
    return {name: value for name, value in variables.items() if name not in keep}


def _without_copies(names: Collection[str]) -> dict[str, str]:
    """A key is often copied into a variable of the program's own."""
    keys = [key for name in names if is_surely_secret(key := os.environ.get(name, "").strip())]
    if not keys:
        return {}
    any_key = re.compile("|".join(map(re.escape, sorted(keys, key=len, reverse=True))))
    return {
        name: any_key.sub(DUMMY_KEY, value) for name, value in os.environ.items() if any_key.search(value)
    }


def _named_in_dotenv() -> set[str]:
    """A program may load these itself, which by default leaves alone those that are set."""
    files = [
        file for folder in (Path.cwd(), *Path.cwd().parents) if os.access(file := folder / ".env", os.R_OK)
    ]
    return {
        name.decode() for file in files if file.is_file() for name in _DOTENV_NAME.findall(file.read_bytes())
    }
