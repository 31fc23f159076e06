"""What a run stores."""

from arena.records.keys import Entry, TrialKey
from arena.records.manifest import (
    FORMAT_VERSION,
    SCORING_VERSION,
    Footprint,
    FrameworkRecord,
    Manifest,
    RunKind,
    Settings,
    Versioned,
)
from arena.records.score import Breach, Outcome, Reaction, Score, Split, ToolUse, TurnScore, total_cost

__all__ = [
    "FORMAT_VERSION",
    "SCORING_VERSION",
    "Breach",
    "Entry",
    "Footprint",
    "FrameworkRecord",
    "Manifest",
    "Outcome",
    "Reaction",
    "RunKind",
    "Score",
    "Settings",
    "Split",
    "ToolUse",
    "TrialKey",
    "TurnScore",
    "Versioned",
    "total_cost",
]
