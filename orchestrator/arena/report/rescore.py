"""Scores a stored run from its captures, without running anything."""

from collections.abc import Iterator

from arena.records import Score
from arena.scoring import score_trial
from arena.store import Store
from arena.trials.task import tasks_of
from arena.trials.trial import Trial


def score_again(store: Store) -> Iterator[Score]:
    if store.manifest.is_traffic:  # which is scored whenever it is read
        yield from store.scores()
        return
    tasks = tasks_of(store.arenas, store.manifest.settings)
    for old in store.scores():
        declaration = store.manifest.frameworks[old.framework].declaration
        trial = Trial(old.entry, declaration, tasks[old.arena, old.item], old.repeat)
        yield score_trial(trial, *store.evidence(old), old.seconds)
