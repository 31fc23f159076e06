"""Adds up requests, tokens and dollars."""

import hashlib
from collections.abc import Collection

from msgspec.structs import replace

from arena.records import Score, total_cost
from arena_gateway.capture import Exchange
from arena_gateway.protocols import PROTOCOLS


def with_totals(score: Score, exchanges: Collection[Exchange]) -> Score:
    """The score with these exchanges added to those that it counts already."""
    usages = [exchange.usage for exchange in exchanges if exchange.usage]
    costs = [exchange.cost for exchange in exchanges if exchange.usage]
    has_usage = bool(score.prompt_tokens) or score.cost is not None
    return replace(
        score,
        llm_calls=score.llm_calls + sum(each.answered and each.protocol in PROTOCOLS for each in exchanges),
        attempts=score.attempts + len(exchanges),
        request_bytes=score.request_bytes + sum(len(exchange.request) for exchange in exchanges),
        prompt_tokens=score.prompt_tokens + sum(usage.prompt for usage in usages),
        completion_tokens=score.completion_tokens + sum(usage.completion for usage in usages),
        tokens_estimated=(has_usage and score.tokens_estimated) or any(usage.estimated for usage in usages),
        cost=total_cost([*costs, score.cost] if has_usage else costs),
    )


def hash_requests(exchanges: list[Exchange]) -> str:
    digest = hashlib.sha256()
    for exchange in exchanges:
        digest.update(exchange.request)
    return digest.hexdigest()[:16]
