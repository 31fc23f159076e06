"""What wirearena itself has changed between two runs, which is no framework's regression."""

from arena.compare.rules.pairing import Pair
from arena.records import Manifest

# Built-in arenas as the first scoring had them, by the start of their hash, with the items whose
# script or client has changed since. Their other items still compare.
_REVISED = {
    "985ed3c9dd0d": (),  # resilience
    "e3e8e0dfa7a3": (),  # bad_records
    "9e4cdd55df32": (),  # context
    "689f1c6c9f98": ("odd-refusal", "odd-reasoning", "odd-text-length"),
    "b8ed14fddfc0": ("stream-text-length",),
}


def revised_items(before: Manifest, after: Manifest) -> dict[str, tuple[str, ...]]:
    """By arena, for those that differ only as they do between releases."""
    if before.scoring_version == after.scoring_version:
        return {}
    earlier = min(before, after, key=lambda manifest: manifest.scoring_version)
    hashes = earlier.arena_hashes.items()
    return {name: _REVISED[digest[:12]] for name, digest in hashes if digest[:12] in _REVISED}


def behaved_alike(pair: Pair) -> bool:
    """Whether nothing but the verdict tells the two apart. An adapter once raised for what is now a flag."""
    old, new = pair
    runs = [sorted(map(repr, score.tool_runs or [])) for score in pair]
    is_cut_off = new.outcome in ("crashed", "timed_out", "harness_error", "unsupported")
    has_same_end = (
        old.answer == new.answer and not is_cut_off and (new.outcome != "slow" or old.outcome == "timed_out")
    )
    return (
        old.llm_calls == new.llm_calls and runs[0] == runs[1] and (has_same_end or new.outcome == "flagged")
    )
