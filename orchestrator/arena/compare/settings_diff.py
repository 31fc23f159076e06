"""How the terms of two runs differ: their models, arenas, settings and packages."""

from arena.compare.rules.revisions import revised_items
from arena.records import Manifest
from arena_gateway.protocols import PROTOCOLS

_SETTINGS = ("mode", "provider", "temperature", "max_calls", "timeout", "deadline", "real_time")


def differing_modes(before: Manifest, after: Manifest, same_replies: bool) -> list[str]:
    """A script does not compare with a real model. A replay is whichever it plays."""
    old, new = before.settings.mode, after.settings.mode
    if (old == "mock") == (new == "mock") or ("replay" in (old, new) and same_replies):
        return []
    return [f"The mode was {old}, and is {new}."]


def differing_models(before: Manifest, after: Manifest) -> list[str]:
    old, new = before.settings, after.settings
    defaults = {PROTOCOLS[entry.protocol].DEFAULT_MODEL for entry in after.entries}
    if any((old.model or default) != (new.model or default) for default in defaults):
        return [f"The model was {old.model or 'the default'}, and is {new.model or 'the default'}."]
    return []


def changed_arenas(before: Manifest, after: Manifest) -> list[str]:
    return [
        f"The arena {name} has other contents."
        for name, digest in before.arena_hashes.items()
        if after.arena_hashes.get(name, digest) != digest and name not in revised_items(before, after)
    ]


def differing_settings(before: Manifest, after: Manifest) -> list[str]:
    values = [(name, getattr(before.settings, name), getattr(after.settings, name)) for name in _SETTINGS]
    return [
        f"The setting {name} was {_shown(old)}, and is {_shown(new)}."
        for name, old, new in values
        if old != new
    ]


def _shown(setting: object) -> object:
    return "not set" if setting is None else setting


def version_changes(before: Manifest, after: Manifest) -> list[list[str]]:
    """Rows of framework, package, version before and version after."""
    rows = [["-", "wirearena", before.wirearena, after.wirearena]]
    for name, new in after.frameworks.items():
        if old := before.frameworks.get(name):
            own = new.declaration.package or name
            was, now = {own: old.version} | old.packages, {own: new.version} | new.packages
            packages = dict.fromkeys([own, *sorted(was | now)])
            rows += [[name, each, was.get(each, "-"), now.get(each, "-")] for each in packages]
            rows.append([name, "(the adapter's files)", old.adapter_hash[:8], new.adapter_hash[:8]])
    return [row for row in rows if row[2] != row[3]]
