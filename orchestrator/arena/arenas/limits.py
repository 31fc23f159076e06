"""How much a user's file may hold. docs/arena-format.md lists these."""

from pathlib import Path

from arena.errors import InputError

LARGEST_FILE = 64 * 2**20
LONGEST_LINE = 16_000_000  # characters of a line or a cell, which as JSON can take 25 times the memory
MOST_ITEMS = 250_000
MOST_VALUES = 5_000_000  # once aliases are expanded
MOST_VALUES_OF_A_PART = 250_000  # an item, or the rest of an arena. Each may be a fault, which costs far more
MOST_CHARACTERS = 256_000_000  # once aliases, $refs and `times` are expanded
DEEPEST_NESTING = 64
MOST_PROBLEMS = 20  # that are listed
MOST_TOOLS = 1000  # in one list
MOST_ROLES = 100
MOST_TURNS = 1000
MOST_STEPS = 10_000  # of one script, once `times` is expanded
LARGEST_SCHEMA = 1_000_000  # characters, once $refs are expanded
LONGEST_RESULT = 4_000_000

TOO_DEEP = f"nested more than {DEEPEST_NESTING} deep"
TOO_MANY_ITEMS = f"an arena may have up to {MOST_ITEMS:,} items"


def read_bytes(path: Path) -> bytes:
    """Reads a file, but no further than the limit, since a pipe or a device does not tell its size."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a file's name") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path}: the file is larger than {LARGEST_FILE // 2**20} MiB")
    return content


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None


def count_values(data: object, levels: int = DEEPEST_NESTING) -> int:
    """Counts the values at every level. Raises ValueError for data with more than `levels`."""
    count, level = 0, [data]
    for _ in range(levels + 1):
        count += len(level)
        holders = [value for value in level if isinstance(value, dict | list)]
        if not holders:
            return count
        level = [value for each in holders for value in (each.values() if isinstance(each, dict) else each)]
    raise ValueError(TOO_DEEP)
