"""How much a lost trial matters."""

from enum import StrEnum

from arena.records import Score


class Harm(StrEnum):
    FAILED_CHECK = "failed check"
    LOUD_ERROR = "loud error"
    SILENT_LOSS = "silent loss"
    WRONG_EFFECT = "wrong effect"

    @property
    def severity(self) -> int:
        """From 1 up: the higher, the worse."""
        return _SEVERITY[self]


_SEVERITY = {Harm.FAILED_CHECK: 1, Harm.LOUD_ERROR: 2, Harm.SILENT_LOSS: 3, Harm.WRONG_EFFECT: 4}


def harm_of(loss: Score) -> Harm:
    if loss.wrong_effect:
        return Harm.WRONG_EFFECT
    return {"silent": Harm.SILENT_LOSS, "failed": Harm.FAILED_CHECK}.get(loss.outcome, Harm.LOUD_ERROR)
