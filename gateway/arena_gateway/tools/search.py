"""Keyword search over the corpus. Rare words weigh more, and ties go to the earlier page."""

import math
import re
import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import Any

from arena_gateway.conversation import Tool

DEFAULT_RESULTS = 3
SPEC = Tool(
    "search",
    "Search the gazetteer of the Varrow Islands.",
    {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "Words to look for."},
            "k": {"type": "integer", "description": "How many pages to return.", "default": DEFAULT_RESULTS},
        },
        "required": ["query"],
    },
)

_COMMON_WORD = re.compile(
    r"an?|and|at|by|does|for|from|has|how|in|is|its?|of|on|s|the|to|was|what|which|with"
)


def run(arguments: dict[str, Any]) -> str:
    query, limit = arguments.get("query"), arguments.get("k", DEFAULT_RESULTS)
    if not isinstance(query, str):
        return "Error: the query must be text."
    if not isinstance(limit, int) or limit < 1:
        return "Error: k must be a whole number above 0."
    pages, weights = _index()
    scores = [sum(weight.get(word, 0.0) for word in sorted(_words(query))) for weight in weights]
    ranked = sorted((index for index, score in enumerate(scores) if score), key=lambda index: -scores[index])
    return "\n".join(pages[index] for index in ranked[:limit]) or "No results."


def _words(text: str) -> set[str]:
    words = re.findall(r"\w+", text.casefold())
    return {word.removesuffix("s") for word in words if not _COMMON_WORD.fullmatch(word)}


@cache
def _index() -> tuple[list[str], list[dict[str, float]]]:
    corpus: dict[str, str] = tomllib.loads(files(__package__).joinpath("corpus.toml").read_text("utf-8"))
    pages = [f"[{title}] {text}" for title, text in corpus.items()]
    pages_with = Counter(word for page in pages for word in _words(page))
    weights = [
        {
            word: math.log(len(pages) / pages_with[word]) * (1 + (word in _words(title)))
            for word in _words(page)
        }
        for title, page in zip(corpus, pages, strict=True)
    ]
    return pages, weights
