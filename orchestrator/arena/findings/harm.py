"""How much a lost trial matters."""

from enum import StrEnum

from arena.records import Score


class Harm(StrEnum):
    FLAGGED = "flagged answer"
    SLOW = "long wait"
    FAILED_CHECK = "failed check"
    LOUD_ERROR = "loud error"
    SILENT_LOSS = "silent loss"
    WRONG_EFFECT = "wrong effect"

    @property
    def severity(self) -> int:
        """From 1 up: the higher, the worse."""
        return list(Harm).index(self) + 1


_BY_OUTCOME = {
    "flagged": Harm.FLAGGED,
    "slow": Harm.SLOW,
    "failed": Harm.FAILED_CHECK,
    "silent": Harm.SILENT_LOSS,
}


def harm_of(loss: Score) -> Harm:
    if loss.wrong_effect:
        return Harm.WRONG_EFFECT
    return _BY_OUTCOME.get(loss.outcome, Harm.LOUD_ERROR)
