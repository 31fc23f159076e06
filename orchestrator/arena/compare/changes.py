"""Judges one entry's trials in one arena: exactly where the replies are the same, and else by intervals."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from arena.compare.rules.evidence import Evidence, shared_replies
from arena.compare.rules.findings import GRAVEST_FIRST, Ending, Finding, InvariantChange, Missing, Verdict
from arena.compare.rules.pairing import Group, Pair
from arena.compare.rules.revisions import behaved_alike
from arena.compare.rules.trends import trends
from arena.compare.rules.trial import Leeway, harms, new_harms, with_other_replies, with_same_replies
from arena.compare.wording import in_words
from arena.findings.results import counted
from arena.report.writers.junit import trial_name


@dataclass(frozen=True)
class Change:
    entry: str
    arena: str
    item: str | None  # None: the arena as a whole
    findings: list[Finding]
    pair: Pair | None = field(default=None, repr=False)  # the trials whose requests explain it

    @property
    def verdict(self) -> Verdict:
        return min((finding.verdict for finding in self.findings), key=GRAVEST_FIRST.index)

    @property
    def what(self) -> str:
        return in_words(self.findings)


def missing_trials(group: Group) -> list[Change]:
    return [
        Change(group.label, group.arena, trial_name(old), [Missing("regression")]) for old in group.missing
    ]


def judge(group: Group, leeway: Leeway) -> tuple[list[Change], int]:
    """The changes, and the number of pairs in which the model's replies differ."""
    changes, varied = [], 0
    is_rescored = group.before.manifest.scoring_version != group.after.manifest.scoring_version
    is_rescored &= not group.after.manifest.is_traffic  # which is scored when it is read
    familiar = _Familiar(group.pairs)
    for old, new in _evidence(group, leeway):
        if (shared := shared_replies(old, new)) is None:
            findings = with_same_replies(old, new, leeway)
        else:
            varied += 1
            findings = [each for each in with_other_replies(old, new, leeway, shared) if each not in familiar]
        if is_rescored and behaved_alike((old.score, new.score)):
            findings = [
                replace(each, verdict="change") if isinstance(each, Ending) else each for each in findings
            ]
        if findings:
            pair = old.score, new.score
            changes.append(Change(group.label, group.arena, trial_name(new.score), findings, pair))
    if varied:
        sample = [pair for pair in group.pairs if len(counted(list(pair))) == len(pair)]
        changes += [
            Change(group.label, group.arena, None, [finding], pair)
            for finding, pair in trends(sample, leeway.tolerance)
        ]
    return changes, varied


def volatile_of(group: Group, pair: Pair, leeway: Leeway) -> list[str]:
    earlier = group.before.manifest.volatile(pair[0].framework)
    later = group.after.manifest.volatile(pair[1].framework)
    return list(dict.fromkeys([*earlier, *later, *leeway.volatile]))


def _evidence(group: Group, leeway: Leeway) -> Iterator[tuple[Evidence, Evidence]]:
    for old, new in group.pairs:
        volatile = volatile_of(group, (old, new), leeway)
        yield Evidence(group.before, old, volatile), Evidence(group.after, new, volatile)


class _Familiar:
    """Findings that only moved to another repeat of their item, as they do when the model varies."""

    def __init__(self, pairs: list[Pair]) -> None:
        self._rises = Counter((new.item, harm) for _, new in pairs for harm in harms(new))
        self._rises.subtract((new.item, harm) for old, new in pairs for harm in harms(old))
        self._broken = {breach.invariant for old, _ in pairs for breach in old.breaches}

    def __contains__(self, finding: Finding) -> bool:
        match finding:
            case Ending(old=old, new=new) if found := new_harms(old, new):
                return all(self._rises[new.item, harm] <= 0 for harm in found)
            case InvariantChange(invariant=invariant):
                return invariant in self._broken
        return False
