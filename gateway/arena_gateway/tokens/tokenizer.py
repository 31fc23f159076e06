"""Counts tokens offline, with o200k_base."""

import sys
from functools import lru_cache

if sys.version_info < (3, 14):
    from rs_bpe.bpe import openai

    _tokenizer = openai.o200k_base()
else:
    from bpe_openai._bindings import tokenizer_for_encoding

    _tokenizer = tokenizer_for_encoding("o200k_base")

_LONGEST_CACHED_TEXT = 16_384


def count(text: str) -> int:
    # Each request repeats the texts of the one before it.
    return _cached_count(text) if len(text) <= _LONGEST_CACHED_TEXT else int(_tokenizer.count(text))


@lru_cache(maxsize=2048)
def _cached_count(text: str) -> int:
    return int(_tokenizer.count(text))
