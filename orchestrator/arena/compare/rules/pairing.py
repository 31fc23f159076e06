"""Finds each trial's counterpart in the other run, across versions."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from arena.compare.sides import Side
from arena.findings.results import label_entries
from arena.records import Entry, Score

Pair = tuple[Score, Score]
Trials = dict[tuple[str, str, int], Score]


@dataclass
class Group:
    """One entry's trials in one arena."""

    label: str
    arena: str
    before: Side
    after: Side
    pairs: list[Pair] = field(default_factory=list)
    missing: list[Score] = field(default_factory=list)
    added: list[Score] = field(default_factory=list)


def pair_up(before: Side, after: Side) -> list[Group]:
    old, new = _by_entry(before), _by_entry(after)
    latest = {_family(entry): entry for entry in old}
    matches = [
        (label, old.get(entry if entry in old else latest.get(_family(entry), entry), {}), new[entry])
        for entry, label in label_entries(list(new)).items()
    ]
    families = set(map(_family, new))
    matches += [
        (label, old[entry], {})
        for entry, label in label_entries(list(old)).items()
        if _family(entry) not in families
    ]
    groups: dict[tuple[str, str], Group] = {}
    for label, earlier, later in matches:
        for key, score in (earlier | later).items():
            group = groups.setdefault((label, score.arena), Group(label, score.arena, before, after))
            if key in earlier and key in later:
                group.pairs.append((earlier[key], score))
            else:
                (group.missing if key in earlier else group.added).append(score)
    return list(groups.values())


def _by_entry(side: Side) -> dict[Entry, Trials]:
    trials: defaultdict[Entry, Trials] = defaultdict(dict)
    for score in side.scores:
        trials[score.entry][score.arena, score.item, score.repeat] = score
    return dict(trials)


def _family(entry: Entry) -> Entry:
    return replace(entry, version="")
