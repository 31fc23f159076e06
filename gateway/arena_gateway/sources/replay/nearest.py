"""Says how a request differs from the nearest recorded one."""

import contextlib
import difflib
import heapq
import re
from itertools import islice, takewhile

import msgspec

from arena_gateway.sources.replay.matching import canonical

_MOST_CANDIDATES = 500  # for the nearest request, by their length
_MOST_DIFF_LINES = 30
_LONGEST_DIFF_LINE = 240
_MOST_COMPARED_LINES = 2000  # difflib takes quadratic time or worse, and the whole gateway would wait
_LARGEST_INDENTED_BODY = 2**18  # indenting makes a deeply nested one hundreds of times longer
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_OFTEN_VOLATILE = (
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    r"\d{4}-\d\d-\d\d",
    r"\d\d?[/.]\d\d?[/.]\d{4}",
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?",
    rf"{_MONTH} \d\d?, \d{{4}}",
    rf"\d\d? {_MONTH} \d{{4}}",
    r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    r"\b1\d{9}(?:\d{3}|\.\d+)?\b",
    r"(?<![0-9a-z])(?=\d*[a-f])[0-9a-f]{8,}\b",
    r"(?=[A-Za-z]*\d)[A-Za-z0-9]{20,}",
)


def difference(request: bytes, recorded: list[bytes]) -> str:
    candidates = heapq.nsmallest(_MOST_CANDIDATES, recorded, key=lambda body: abs(len(body) - len(request)))
    sent = _lines(request)
    distinct = set(sent)
    body = min(candidates, key=lambda each: len(distinct.symmetric_difference(_lines(each))))
    nearest = _lines(body)
    same = sum(1 for _ in takewhile(bool, map(str.__eq__, nearest, sent)))
    compared = slice(max(0, same - 1), same + _MOST_COMPARED_LINES)
    diff = difflib.unified_diff(nearest[compared], sent[compared], "recorded", "sent", n=1, lineterm="")
    shown = [line[:_LONGEST_DIFF_LINE] for line in islice(diff, _MOST_DIFF_LINES)]
    if max(len(nearest), len(sent)) > compared.stop:
        shown.append(f"Only {_MOST_COMPARED_LINES:,} lines were compared, from the first that differs.")
    if patterns := _would_match(request, body):
        shown.append(
            f"Only a date, a time or an id differs. As volatile, this would match: {'|'.join(patterns)}"
        )
    return "\n".join(["It differs from the nearest one in:", *shown])


def _would_match(request: bytes, recorded: bytes) -> list[str]:
    """The fewest of the usual patterns that make the two the same. None, if they differ in more."""

    def match(patterns: list[str]) -> bool:
        joined = ["|".join(patterns)] if patterns else []
        return canonical(request, joined) == canonical(recorded, joined)

    needed = list(_OFTEN_VOLATILE)
    if len(request) > _LARGEST_INDENTED_BODY or not match(needed):
        return []
    for pattern in reversed(_OFTEN_VOLATILE):  # the last are the broadest
        if match(fewer := [each for each in needed if each != pattern]):
            needed = fewer
    return needed


def _lines(body: bytes) -> list[str]:
    text = body.replace(b',"', b',\n"')
    if len(body) <= _LARGEST_INDENTED_BODY:
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            text = msgspec.json.format(body, indent=1)
    # Prompts are long strings. Cut at their sentences, a change shows wherever it is.
    return re.split(r"\n|(?<=\\n)|(?<=\. )", text.decode(errors="replace"))
