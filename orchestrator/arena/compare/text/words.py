"""Reduces a text to its words, so that it is known again in another layout or serialisation."""

import html
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from arena_gateway.scripted.model import NEUTRAL_TEXT

VOLATILE = "<volatile>"

# At any depth of quoting, as JSON and Python write them.
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt])|(?=[\"'/]))")
_ID = re.compile(
    r"\b(?:call|toolu|srvtoolu|fc|rs|msg|resp|req|chatcmpl)[_-](?:[\w-]{16,}|[a-zA-Z]*\d\w*)"
    r"|(?<![0-9a-fA-F])[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|(?<![0-9a-f])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{16,}"
    rf"|(?<={re.escape(NEUTRAL_TEXT)} \()\d{{10}}"  # the mock's checksum of the request that it answers
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, Japanese and Chinese wrap at any character
_WORD = re.compile(
    r"(?:(?<!\w)-)?\d+(?:\.\d+)?"
    rf"|[^\W\d_{_UNSPACED}]+"
    r"|[$%]|\[\]|(?<=\s)[<>]=?(?=\s+\d)"
    r"|[^\x00-\x7f\s«»\u2000-\u206f\u3000-\u303f]"
)
_BREAK = re.compile(
    r"^[ \t]*\d{1,2}[.)] (?=\w)"  # an entry's number in a list
    r"|</?[\w-]+>|<(?=[\w-]+ [\w-]+=\")"  # tags, and the mask of volatile text
    # The keys of an envelope around a result.
    r"|[\"']type[\"']: ?[\"']text[\"']|[\"'](?:result|output|content|text|value|response|data)[\"']:"
    r"|\n|[{}]|\[(?!\])|(?<!\[)\]|,(?=[\"'])|(?<=[.!?;,])\s|(?<=[^\"']:)\s(?!-?\d)|(?<=[。、])",
    re.MULTILINE,
)


class Passage(NamedTuple):
    """A clause, a line or a field: the least that can move by itself."""

    text: str
    words: str


class Reading(NamedTuple):
    words: str
    passages: list[Passage]


@lru_cache(maxsize=4096)  # each request repeats the texts of the one before
def read(text: str) -> Reading:
    text = unicodedata.normalize("NFKC", html.unescape(_ESCAPE.sub(_unescaped, text)))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped pairs
    passages = [Passage(part.strip(), words) for part in _BREAK.split(text) if (words := _words(part))]
    return Reading(_words(text.replace(VOLATILE, " ")), passages)


def _unescaped(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return "\n" if escape[3] else ""


def _words(text: str) -> str:
    """Each stands between spaces of its own, so that `in` and `count` match only whole words."""
    return "".join(f" {_plain(word)} " for word in _WORD.findall(_ID.sub(" id ", text).casefold()))


def _plain(word: str) -> str:
    if "." in word:
        return word.rstrip("0").rstrip(".")
    return "null" if word == "none" else word
