"""A replayed run: each trial gets the exchanges of the same trial in the recording, and no others."""

from typing import Any

from arena.records import TrialKey
from arena.runner.drive_trial import Evidence, run_trial
from arena.runtimes import Worker
from arena.runtimes.gateway_client import GatewayClient
from arena.store import Store
from arena.trials.trial import Trial
from arena_gateway.spec import Replay
from arena_worker.job import Result

# What shaped the recorded requests, and so must be the same unless the user says otherwise.
INHERITED = (
    "items",
    "repeat",
    "protocols",
    "streams",
    "variants",
    "profiles",
    "tools",
    "model",
    "temperature",
    "max_calls",
    "timeout",
    "deadline",
)


class ReplayRun:
    def __init__(self, recording: Store, paced: bool) -> None:
        self._recording = recording
        self._paced = paced
        scores = [score for score in recording.scores() if score.attempts]
        self._recorded = {key: score for score in scores for key in (score.key, _whatever_version(score))}

    async def run_trial(self, trial: Trial, gateway: GatewayClient, worker: Worker) -> Evidence:
        recorded = self._recorded.get(trial.key.key) or self._recorded.get(_whatever_version(trial.key))
        if recorded is None:
            return Evidence([Result("unsupported", error="the recording has no such trial")])
        capture, _ = self._recording.evidence(recorded)
        replay = Replay(capture.exchanges, trial.declaration.volatile, self._paced)
        return await run_trial(trial, gateway, worker, replay)


def _whatever_version(key: TrialKey) -> tuple[Any, ...]:
    """A newer release may replay an older one's recording, for as long as it sends the same requests."""
    return tuple(getattr(key, name) for name in TrialKey.__struct_fields__ if name != "version")
