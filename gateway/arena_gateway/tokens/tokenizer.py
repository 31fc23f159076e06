"""Counts tokens offline, with o200k_base."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any, AnyStr

_MOST_REMEMBERED = 16 * 2**20  # characters
_PER_ENTRY = 128


def remembered(measure: Callable[[AnyStr], int]) -> Callable[[AnyStr], int]:
    """Each request repeats the texts of the one before it. `lru_cache` cannot bound their size."""
    known: dict[AnyStr, int] = {}
    size = 0

    def recall(text: AnyStr) -> int:
        nonlocal size
        if (found := known.get(text)) is None:
            if size > _MOST_REMEMBERED:
                known.clear()
                size = 0
            found = known[text] = measure(text)
            size += len(text) + _PER_ENTRY
        return found

    return recall


@cache
def load_tokenizer() -> Any:
    """Takes a twentieth of a second, which a command that counts nothing need not spend."""
    if sys.version_info < (3, 14):
        from rs_bpe.bpe import openai

        return openai.o200k_base()
    else:  # noqa: RET505 (mypy skips the other version's branch only in this form)
        from bpe_openai._bindings import tokenizer_for_encoding

        return tokenizer_for_encoding("o200k_base")


@remembered
def count(text: str) -> int:
    return int(load_tokenizer().count(text))
