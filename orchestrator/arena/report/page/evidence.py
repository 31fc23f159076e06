"""Packs the trials' exchanges into the page.

Requests mostly repeat each other, so each is cut at its messages and tools, and each piece is kept once.
The pack is gzipped JSON lines: the names of entries and arenas, then texts and the trials that number them.
"""

import base64
import re
import zlib
from collections import Counter
from dataclasses import dataclass

import msgspec

from arena.records import Score
from arena.report.losses import ending
from arena.report.page.links import Links
from arena.report.run_report import RunReport
from arena.report.trial.account import account, remarks_on
from arena.report.trial.reproduce import reproduce
from arena.util.text import one_line

# The page stays small and quick however large the run. What does not fit is left to `arena show`.
MOST_TRIALS = 20_000
_MOST_UNPACKED_BYTES = 80_000_000
_LONGEST_TEXT = 500_000

_SEAMS = re.compile(r'(?<=\}),(?= ?\{")|(?<=[\]}]),(?= ?"(?:tools|messages|input|system|metadata)":)')


@dataclass(frozen=True)
class Evidence:
    packed: str
    trials: int  # how many have all their exchanges in it


class _Pack:
    def __init__(self, room: int) -> None:
        self._room = room * 3 // 4  # base64 adds a third
        self._gzip = zlib.compressobj(wbits=31)
        self._packed = bytearray()
        self._unpacked_bytes = 0
        self._numbers: dict[str, int] = {}

    @property
    def is_full(self) -> bool:
        return len(self._packed) > self._room or self._unpacked_bytes > _MOST_UNPACKED_BYTES

    def write(self, value: object) -> None:
        line = msgspec.json.encode(value) + b"\n"
        self._unpacked_bytes += len(line)
        self._packed += self._gzip.compress(line)

    def number(self, text: str) -> int:
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}\n[{len(text) - _LONGEST_TEXT:,} more characters: see arena show]"
        if text not in self._numbers:
            self._numbers[text] = len(self._numbers)
            self.write(text)
        return self._numbers[text]

    def finish(self) -> str:
        return base64.b64encode(self._packed + self._gzip.flush()).decode()


def pack_evidence(report: RunReport, links: Links, room: int) -> Evidence:
    """Exchanges stop at `room` characters of the page. The list of trials goes on."""
    pack, whole = _Pack(room), 0
    scores = report.scores + report.conversations
    entries = [[report.labels[entry], entry.framework] for entry in links.entries]
    pack.write({"entries": entries, "arenas": list(links.arenas), "total": len(scores)})
    inputs = {(arena.name, item.id): item.opening for arena in report.store.arenas for item in arena.items}
    for score in _most_telling(scores):
        figures = [score.llm_calls, score.attempts, score.prompt_tokens, score.completion_tokens]
        place = [links.entries[score.entry], links.arenas[score.arena], score.item, score.repeat]
        item = score.arena, score.item
        texts = [
            report.titles.get(item) or one_line(inputs.get(item, ""), 80),
            report.rights.get(item, ""),
            "" if pack.is_full else "\n".join(remarks_on(score)),
            "" if pack.is_full else reproduce(report.manifest, score) or "",
        ]
        blocks, is_whole = _blocks(report, score, pack)
        whole += is_whole
        numbers = list(map(pack.number, texts))
        pack.write([*place, ending(score), *figures, score.request_bytes, *numbers, blocks, is_whole])
    return Evidence(pack.finish(), whole)


def _blocks(report: RunReport, score: Score, pack: _Pack) -> tuple[list[list[int | str]], bool]:
    """Each is a kind, a heading and the pieces of a body. A request's body is its raw bytes."""
    blocks: list[list[int | str]] = []
    if pack.is_full:
        return blocks, False
    capture, legs = report.evidence(score)
    requests = (exchange.request.decode(errors="backslashreplace") for exchange in capture.exchanges)
    for kind, heading, body in account(capture, legs):
        pieces = _SEAMS.split(next(requests)) if kind == "request" else [body]
        numbers = [pack.number(piece) for piece in [heading, *pieces] if not pack.is_full]
        if pack.is_full:
            return blocks, False
        blocks.append([kind, *numbers])
    return blocks, True


def _most_telling(scores: list[Score]) -> list[Score]:
    """First repeats before later ones. Of too many trials, losses and then the first items of every entry."""
    if len(scores) > MOST_TRIALS:
        seen: Counter[object] = Counter()

        def rank(score: Score) -> int:
            kind = score.entry, score.arena, score.outcome, score.repeat
            seen[kind] += 1
            return seen[kind]

        scores = sorted(scores, key=lambda score: (score.repeat, score.outcome == "passed", rank(score)))
    return sorted(scores[:MOST_TRIALS], key=lambda score: score.repeat)
