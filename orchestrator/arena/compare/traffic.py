"""Judges a program's traffic: as a whole, and conversation by conversation."""

from dataclasses import replace

from arena.compare.changes import Change, judge, volatile_of
from arena.compare.rules.conversations import pair_conversations
from arena.compare.rules.findings import Finding, TextLoss, TooFew, Trend, Unpaired
from arena.compare.rules.pairing import Group
from arena.compare.rules.trial import Leeway


def judge_traffic(whole: Group, leeway: Leeway) -> tuple[list[Change], int]:
    """As `judge` does."""
    before, after = whole.before, whole.after
    if before.conversations is None or after.conversations is None:
        pairs = [(before.program or old, after.program or new) for old, new in whole.pairs]
        return judge(replace(whole, pairs=pairs), leeway)
    overall, varied = judge(whole, leeway)
    if len(before.conversations) <= 1 and len(after.conversations) <= 1:
        return overall, varied
    group = pair_conversations(whole, volatile_of(whole, whole.pairs[0], leeway))
    changes = [
        replace(change, item=change.item and f"conversation {change.item}")
        for change in judge(group, leeway)[0]
    ]
    # Conversations are a sample only if all are paired. A script's replies vary only in who gets them.
    if varied and not (group.missing or group.added):
        overall = [change for change in overall if not _is_statistical(change)]
    else:
        changes = [change for change in changes if not _is_statistical(change)]
    told = {each.lost.id for change in changes for each in change.findings if isinstance(each, TextLoss)}
    return [*changes, *_unpaired(group), *_without_texts(overall, told)], varied


def _is_statistical(change: Change) -> bool:
    return any(isinstance(finding, TooFew | Trend) for finding in change.findings)


def _unpaired(group: Group) -> list[Change]:
    """The whole shows what they cost, or what is no longer sent."""
    return [
        Change(group.label, group.arena, f"conversation {score.item}", [Unpaired("change", score, is_new)])
        for scores, is_new in ((group.missing, False), (group.added, True))
        for score in scores
    ]


def _without_texts(changes: list[Change], told: set[str]) -> list[Change]:
    def is_news(finding: Finding) -> bool:
        return not (isinstance(finding, TextLoss) and finding.lost.id in told)

    shorter = (replace(change, findings=list(filter(is_news, change.findings))) for change in changes)
    return [change for change in shorter if change.findings]
