"""Emulates trimming: the question, and as many of the latest turns as fit."""

import json
from typing import Any

from arena_worker.frameworks.vanilla.wire import History

BUDGET = 10_000  # characters of JSON, which are about 2,500 tokens


def trimmed(history: History) -> History:
    """Cuts only where a turn starts, so a call keeps its result. The last turn stays, whatever its size."""
    starts = [n for n in range(1, len(history)) if is_models(history[n]) and not is_models(history[n - 1])]
    fitting = [n for n in starts if len(json.dumps(history[n:], ensure_ascii=False)) <= BUDGET]
    return history[:1] + history[min(fitting + starts[-1:], default=1) :]


def is_models(entry: dict[str, Any]) -> bool:
    return entry.get("role") == "assistant" or entry.get("type") in ("function_call", "reasoning")
