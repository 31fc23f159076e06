"""Brings an arena that the first release stored up to today's format."""

from typing import Any

_CHART_OF_TABLE = {"growth": "growth", "delegation": "delegation", "transport": "retries"}


def upgrade_stored(arena: dict[str, Any]) -> dict[str, Any]:
    """Adds `hardened`, `charts` and each item's `kind`, which that release took from tables and titles."""
    tables, items = arena.get("tables", []), arena.get("items")
    if "hardened" in arena or not (isinstance(tables, list) and isinstance(items, list)):
        return arena
    return arena | {
        "hardened": "cures" in tables,
        "charts": [chart for table, chart in _CHART_OF_TABLE.items() if table in tables],
        "items": list(map(_with_kind, items)) if "kinds" in tables else items,
    }


def _with_kind(item: Any) -> Any:
    match item:
        case {"title": str(title)} if ":" in title:
            return item | {"kind": title.partition(":")[0]}
    return item
