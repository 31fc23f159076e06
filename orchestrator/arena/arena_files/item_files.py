"""Items from a JSON Lines or CSV file, as people really save them."""

import csv
import io
import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from arena.arena_files.yaml_source import LARGEST_FILE
from arena.errors import InputError, suggestion

Row = tuple[int, Any]  # a line's number, and an item's data

_TEXT_COLUMNS = ("id", "title", "input", "instructions", "expect", "decision")
_CHECK_COLUMNS = ("contains", "not_contains", "equals", "matches", "number", "used")
_JSON_COLUMNS = ("script", "checks")
_COLUMNS = (*_TEXT_COLUMNS, *_CHECK_COLUMNS, *_JSON_COLUMNS, "say")


def read_items(path: Path) -> list[Row]:
    readers = {".jsonl": _json_lines, ".ndjson": _json_lines, ".csv": _table, ".tsv": _table}
    if path.suffix.lower() not in readers:
        raise InputError(f"{path}: items come from a .jsonl, .csv or .tsv file")
    rows = list(readers[path.suffix.lower()](path, read_text(path)))
    if not rows:
        raise InputError(f"{path}: it holds no items")
    return [
        (line, {"id": f"item-{number}"} | data if isinstance(data, dict) else data)
        for number, (line, data) in enumerate(rows, 1)
    ]


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path}: the file is larger than {LARGEST_FILE // 2**20} MiB")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None


def read_json_lines(path: Path) -> list[Row]:
    return list(_json_lines(path, read_text(path)))


def _json_lines(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, _json(line, f"{path}:{number}")


def _json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not JSON: {getattr(error, 'msg', error)}") from None


def _table(path: Path, text: str) -> Iterator[Row]:
    """The header is the first row with an `input` column, by whichever delimiter gives one."""
    csv.field_size_limit(LARGEST_FILE)
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:50]):
        for delimiter in ",;\t|":
            header = [
                "_".join(cell.lower().split())
                for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
            if "input" in header:
                _check_header(header, f"{path}:{start + 1}")
                yield from _rows(path, lines, start + 1, header, delimiter)
                return
    raise InputError(f"{path}: no row names an `input` column")


def _check_header(header: list[str], place: str) -> None:
    for name in filter(None, header):
        if name not in _COLUMNS:
            raise InputError(f"{place}: unknown column {name!r}. {suggestion(name, _COLUMNS)}")
        if header.count(name) > 1 and name not in _CHECK_COLUMNS:
            raise InputError(f"{place}: the column {name!r} is given twice")


def _rows(path: Path, lines: list[str], skipped: int, header: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines[skipped:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in reader:
            cells = [
                (name, cell.strip()) for name, cell in zip_longest(header, row, fillvalue="") if cell.strip()
            ]
            if stray := [cell for name, cell in cells if not name]:
                raise InputError(
                    f"{path}:{line}: {stray[0]!r} is under no heading; quote a cell that holds {delimiter!r}"
                )
            if cells and any(
                name != "_".join(cell.lower().split()) for name, cell in cells
            ):  # not the header again
                yield line, _item(cells, f"{path}:{line}")
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: {error}; look for a stray quote") from None


def _item(cells: list[tuple[str, str]], place: str) -> dict[str, Any]:
    item: dict[str, Any] = {name: cell for name, cell in cells if name in _TEXT_COLUMNS}
    for name, cell in sorted(cells, key=lambda each: each[0] == "say"):
        if name in _JSON_COLUMNS:
            parsed = _json(cell, f"{place}: {name}")
            item.setdefault(name, []).extend(parsed if isinstance(parsed, list) else [parsed])
        elif name == "say":
            item.setdefault("script", []).append({"say": cell})
        elif name in _CHECK_COLUMNS:
            item.setdefault("checks", []).append({name: cell})
    return item
