"""Says how a request differs from the nearest recorded one."""

import contextlib
import difflib
import heapq
import re
from itertools import islice, takewhile

import msgspec

_MOST_CANDIDATES = 500  # for the nearest request, by their length
_MOST_DIFF_LINES = 30
_LONGEST_DIFF_LINE = 240
_MOST_COMPARED_LINES = 2000  # difflib takes quadratic time or worse, and the whole gateway would wait
_LARGEST_INDENTED_BODY = 2**18  # indenting makes a deeply nested one hundreds of times longer


def difference(request: bytes, recorded: list[bytes]) -> str:
    candidates = heapq.nsmallest(_MOST_CANDIDATES, recorded, key=lambda body: abs(len(body) - len(request)))
    sent = _lines(request)
    distinct = set(sent)
    nearest = min(map(_lines, candidates), key=lambda lines: len(distinct.symmetric_difference(lines)))
    same = sum(1 for _ in takewhile(bool, map(str.__eq__, nearest, sent)))
    compared = slice(max(0, same - 1), same + _MOST_COMPARED_LINES)
    diff = difflib.unified_diff(nearest[compared], sent[compared], "recorded", "sent", n=1, lineterm="")
    shown = [line[:_LONGEST_DIFF_LINE] for line in islice(diff, _MOST_DIFF_LINES)]
    if max(len(nearest), len(sent)) > compared.stop:
        shown.append(f"Only {_MOST_COMPARED_LINES:,} lines were compared, from the first that differs.")
    return "\n".join(["It differs from the nearest one in:", *shown])


def _lines(body: bytes) -> list[str]:
    text = body.replace(b',"', b',\n"')
    if len(body) <= _LARGEST_INDENTED_BODY:
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            text = msgspec.json.format(body, indent=1)
    # Prompts are long strings. Cut at their sentences, a change shows wherever it is.
    return re.split(r"\n|(?<=\\n)|(?<=\. )", text.decode(errors="replace"))
