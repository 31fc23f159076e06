"""Items from a JSON Lines or CSV file, as people really save them."""

import csv
import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import msgspec

from arena.arenas import limits
from arena.arenas.yaml_source import plain_scalar
from arena.errors import InputError, suggestion

Row = tuple[int, Any]  # a line's number, and an item's data

_DELIMITERS = ",;\t|"
_MOST_COLUMNS = 20_000  # a spreadsheet may save all 16,384 of its own
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")  # where semicolons part the cells, dots part the thousands
_TEXT_COLUMNS = ("id", "title", "kind", "input", "instructions", "expect", "decision")
_CHECK_COLUMNS = ("contains", "not_contains", "equals", "matches", "number", "used")
_JSON_COLUMNS = ("script", "checks")
_COLUMNS = (*_TEXT_COLUMNS, *_CHECK_COLUMNS, *_JSON_COLUMNS, "say")


def read_items(path: Path) -> list[Row]:
    readers = {".jsonl": _json_lines, ".ndjson": _json_lines, ".csv": _table, ".tsv": _table}
    if path.suffix.lower() not in readers:
        raise InputError(f"{path}: items come from a .jsonl, .csv or .tsv file")
    rows = _within_limits(path, readers[path.suffix.lower()](path, limits.read_text(path)))
    if not rows:
        raise InputError(f"{path}: it holds no items")
    return [
        (line, {"id": f"item-{number}"} | data if isinstance(data, dict) else data)
        for number, (line, data) in enumerate(rows, 1)
    ]


def read_json_lines(path: Path) -> list[Row]:
    return _within_limits(path, _json_lines(path, limits.read_text(path)))


def _within_limits(path: Path, rows: Iterator[Row]) -> list[Row]:
    kept: list[Row] = []
    values = 0
    for line, data in rows:
        try:
            values += limits.count_values(data)
        except ValueError as error:
            raise InputError(f"{path}:{line}: {error}") from None
        if values > limits.MOST_VALUES:
            raise InputError(f"{path}:{line}: the file holds more than {limits.MOST_VALUES:,} values")
        if len(kept) == limits.MOST_ITEMS:
            raise InputError(f"{path}:{line}: {limits.TOO_MANY_ITEMS}")
        kept.append((line, data))
    return kept


def _lines(path: Path, text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text), 1):
        if len(line) > limits.LONGEST_LINE:
            raise InputError(f"{path}:{number}: a line may have up to {limits.LONGEST_LINE:,} characters")
        if number > limits.MOST_VALUES:
            raise InputError(f"{path}: the file has more than {limits.MOST_VALUES:,} lines")
        yield line


def _json_lines(path: Path, text: str) -> Iterator[Row]:
    for number, line in enumerate(_lines(path, text), 1):
        if line.strip() in ("[", "{"):
            raise InputError(
                f"{path}:{number}: each line must be a whole JSON object, and this one is spread out"
            )
        if line.strip():
            yield number, _json(line, f"{path}:{number}")


def _json(text: str, place: str) -> Any:
    try:
        msgspec.json.decode(text)  # it refuses NaN and lone surrogates, which a run could not store
        return json.loads(text, object_pairs_hook=partial(_object, place), parse_float=_float)
    except msgspec.DecodeError as error:
        raise InputError(f"{place}: not JSON: {str(error).removeprefix('JSON is malformed: ')}") from None
    except RecursionError:
        raise InputError(f"{place}: {limits.TOO_DEEP}") from None


def _object(place: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{place}: the key {key[:100]!r} is given twice")
        found[key] = value
    return found


def _float(text: str) -> Any:
    """Reads a float, and keeps its spelling if it has more digits than a float holds."""
    number = float(text)
    return plain_scalar(text) if number and Decimal(repr(number)) != Decimal(text) else number


def _table(path: Path, text: str) -> Iterator[Row]:
    """Reads a table from its header: the first row with an `input` column, by whichever delimiter."""
    csv.field_size_limit(limits.LONGEST_LINE)
    lines = _lines(path, text)
    for number, line in enumerate(islice(lines, 50), 1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = list(map(_heading, cells[: _MOST_COLUMNS + 1]))
            if "input" in header:
                _check_header(header, f"{path}:{number}")
                yield from _rows(path, lines, number, header, delimiter)
                return
    raise InputError(f"{path}: no row names an `input` column")


def _heading(cell: str) -> str:
    return "_".join(
        cell.lstrip("\ufeff").strip('"').lower().split()
    )  # joined files keep their byte-order marks


def _is_another_header(row: list[str], header: list[str]) -> bool:
    """A row that names `input`, and has a column's name where its input would be."""
    if len(row) == 1:  # its file may have had another delimiter
        row = re.split(f"[{_DELIMITERS}]", row[0])
        return len(row) > 1 and "input" in map(_heading, row) and set(map(_heading, row)) <= {"", *_COLUMNS}
    names = list(map(_heading, row))
    in_place = dict(zip(header, names, strict=False)).get("input", "")
    return "input" in names and in_place in ("", *_COLUMNS)


def _check_header(header: list[str], place: str) -> None:
    if len(header) > _MOST_COLUMNS:
        raise InputError(f"{place}: a table may have up to {_MOST_COLUMNS:,} columns")
    for name in dict.fromkeys(filter(None, header)):
        if name not in _COLUMNS:
            raise InputError(f"{place}: unknown column {name!r}. {suggestion(name, _COLUMNS)}")
        if header.count(name) > 1 and name not in _CHECK_COLUMNS:
            raise InputError(f"{place}: the column {name!r} is given twice")


def _rows(path: Path, lines: Iterator[str], skipped: int, header: list[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in reader:
            names = chain(header, repeat(""))
            cells = [(name, cell.strip()) for name, cell in zip(names, row, strict=False) if cell.strip()]
            is_item = any(name != _heading(cell) for name, cell in cells)  # not blank, or the header again
            if is_item and _is_another_header(row, header):
                raise InputError(f"{path}:{line}: a second header, which differs from that on line {skipped}")
            if stray := [cell[:100] for name, cell in cells if not name]:
                raise InputError(
                    f"{path}:{line}: {stray[0]!r} is under no heading; quote a cell that holds {delimiter!r}"
                )
            if delimiter == ";" and (
                unsure := [c for name, c in cells if name == "number" and _THOUSANDS.fullmatch(c)]
            ):
                raise InputError(
                    f"{path}:{line}: {unsure[0]!r} could be read two ways; leave out the dot, or add a zero"
                )
            if is_item:
                yield line, _item(cells, f"{path}:{line}")
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        too_long = f"a cell may have up to {limits.LONGEST_LINE:,} characters"
        cause = too_long if "field limit" in str(error) else error
        raise InputError(f"{path}:{line}: {cause}; look for a stray quote") from None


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
