"""Where the built-in arenas are."""

from pathlib import Path

_FOLDER = Path(__file__).parent
_FIRST = ["tool_use", "resilience"]


def built_in_names() -> list[str]:
    return _FIRST + sorted(path.stem for path in _FOLDER.glob("*.yaml") if path.stem not in _FIRST)


def built_in_path(name: str) -> Path:
    return _FOLDER / f"{name}.yaml"
