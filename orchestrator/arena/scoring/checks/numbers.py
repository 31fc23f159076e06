"""Reads the numbers in a text as a person does, and exactly."""

import re
from decimal import Decimal
from typing import NamedTuple

_POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SIGNS = str.maketrans("\N{MINUS SIGN}\N{EN DASH}", "--")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_NUMBER = re.compile(
    r"""
    (?: (?<![a-z\d)%-]) (?P<minus>-) [$€£¥]? )?
    (?P<digits>
        (?<![a-z\d]) (?<![a-z\d]_) (?<!\d\.)  # not the end of a name, or of a version
        (?> \d{1,3} (?: [,'\u2019\u00a0\u2009\u202f] \d{3} )+ (?!\d)
          | \d{1,2} (?:,\d\d)+ ,\d{3} (?!\d)  # as in India
          | \d+ )
        (?:\.\d++)?+
      | (?<![\w.)]) \.\d++
    )
    (?!\.\d)
    (?: e (?P<power>[-+]?\d{1,4}) (?![a-z\d])
      | \s? [x*\u00d7] \s? 10 (?: \^ (?P<caret>[-+]?\d{1,4}) | (?P<raised>⁻?[⁰¹²³⁴-⁹]{1,4}) ) )?
    (?: \s (?P<word>thousand|million|billion|trillion) \b | \s? (?P<percent>%) )?
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Number(NamedTuple):
    written: str
    readings: set[Decimal]  # "1.5 million" answers both "how many?" and "how many millions?"
    share: Decimal | None  # of a percentage


def numbers_in(text: str) -> list[Number]:
    return [_number(found) for found in _NUMBER.finditer(text.translate(_SIGNS))]


def _number(found: re.Match[str]) -> Number:
    digits = (found["minus"] or "") + re.sub(r"[^\d.]", "", found["digits"])
    power = int((found["power"] or found["caret"] or found["raised"] or "0").translate(_SUPERSCRIPTS))
    scale = _POWERS.get((found["word"] or "").lower(), 0)
    # Built from text, since Decimal's arithmetic rounds at 28 digits.
    readings = {Decimal(f"{digits}e{power + more}") for more in (0, scale)}
    return Number(found[0], readings, Decimal(f"{digits}e{power - 2}") if found["percent"] else None)
