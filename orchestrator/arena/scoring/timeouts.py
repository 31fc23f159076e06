"""Did the framework give up on a hung request at the timeout that it was given?"""

from arena_gateway.capture import Exchange


def mistimed_waits(exchanges: list[Exchange], timeout: float, deadline: float) -> list[float]:
    """The waits that miss the timeout by the clock. A request that states the right one is not timed."""
    # Wide enough for most lateness, and narrow enough that no fixed wait passes for both 1 s and 4 s.
    shortest, longest = timeout * 0.75 - 0.5, timeout * 1.25 + 1
    missed = []
    for exchange in exchanges:
        is_hang = exchange.kind == "fault" and exchange.status is None and not exchange.real
        if not is_hang or exchange.cancelled or _stated_timeout(exchange) == timeout:
            continue
        ended_by_us = exchange.started + exchange.duration >= deadline
        if exchange.duration > longest or (exchange.duration < shortest and not ended_by_us):
            missed.append(exchange.duration)
    return missed


def _stated_timeout(exchange: Exchange) -> float | None:
    """OpenAI's and Anthropic's clients send the timeout that they give their HTTP library."""
    try:
        return float(exchange.request_headers["x-stainless-read-timeout"])
    except (KeyError, ValueError):
        return None
