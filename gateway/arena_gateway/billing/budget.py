"""Holds live requests to their caps. Each one claims its likely cost first, and settles when it has ended."""

import asyncio
from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct

# unpriced, unmetered: a cap in dollars cannot bind, for want of a price or of the counts to apply it to.
Cap = Literal["requests", "dollars", "unpriced", "unmetered"]

CAP_MESSAGES: dict[Cap, str] = {
    "requests": "The request cap has been reached.",
    "dollars": "The spending cap has been reached.",
    "unpriced": "The model has no known price, so --max-cost cannot bind. Give its price, in dollars for a "
    "million prompt and completion tokens: --price 0.40,1.60.",
    "unmetered": "A reply did not report all that it was billed for, so --max-cost cannot bind. "
    'For a stream, have the client send "stream_options": {"include_usage": true}.',
}


class Claim(Struct, frozen=True, tag=True):
    """A request that is about to be sent."""

    id: str
    model: str
    dollars: float | None  # its likely cost. None: the model that it names has no price


class Settlement(Struct, frozen=True, tag=True):
    """How a claimed request ended."""

    id: str
    dollars: float | None = 0.0  # None: it was billed, at a price that is not known
    prompt_tokens: int = 0
    completion_tokens: int = 0
    metered: bool = True  # false where tokens were billed that nothing showed


class Spent(Struct):
    """All that was sent to the provider. A request that never settled counts at its claim."""

    requests: int = 0
    dollars: float = 0.0
    unpriced_prompt_tokens: int = 0
    unpriced_completion_tokens: int = 0


class Caps(Struct, frozen=True):
    requests: int | None = None
    dollars: float | None = None
    strict: bool = True  # false for a default cap in dollars, which lets a model with no price go on


class Payer(Protocol):
    async def claim(self, claim: Claim) -> Cap | None:
        """Waits until the request may be sent, or returns the cap that forbids it."""

    def settle(self, settlement: Settlement) -> None: ...


class Budget:
    def __init__(
        self, caps: Caps, spent: Spent | None = None, save: Callable[[], None] = lambda: None
    ) -> None:
        """`save` stores `spent`. It is called before each request is let go, so a kill forgets none."""
        self.spent = spent or Spent()
        self._caps = caps
        self._save = save
        self._in_flight: dict[str, tuple[str, float]] = {}  # by id, the model and what is held for it
        self._dearest: dict[str, float] = {}  # by model, of the replies so far
        self._unmetered = False
        self._settled = asyncio.Event()

    def reached(self) -> Cap | None:
        """The cap that forbids any further request."""
        caps = self._caps
        if caps.requests is not None and self.spent.requests >= caps.requests:
            return "requests"
        if caps.dollars is not None and self._paid >= caps.dollars:
            return "dollars"
        return self.cannot_bind()

    def cannot_bind(self) -> Cap | None:
        if self._caps.dollars is None or not self._caps.strict:
            return None
        if self.spent.unpriced_prompt_tokens or self.spent.unpriced_completion_tokens:
            return "unpriced"
        return "unmetered" if self._unmetered else None

    async def claim(self, claim: Claim) -> Cap | None:
        while not (cap := self.reached()) and self._must_wait(claim):
            await self._settled.wait()
        if cap:
            return cap
        held = max(claim.dollars or 0.0, self._dearest.get(claim.model, 0.0))
        self._in_flight[claim.id] = claim.model, held
        self.spent.requests += 1
        self.spent.dollars += held
        self._save()
        return None

    def settle(self, settlement: Settlement) -> None:
        model, held = self._in_flight.pop(settlement.id)
        self.spent.dollars = round(self.spent.dollars - held + (settlement.dollars or 0.0), 12)
        if settlement.dollars is None:
            self.spent.unpriced_prompt_tokens += settlement.prompt_tokens
            self.spent.unpriced_completion_tokens += settlement.completion_tokens
        if settlement.completion_tokens:
            self._dearest[model] = max(self._dearest.get(model, 0.0), settlement.dollars or 0.0)
        self._unmetered |= not settlement.metered
        settled, self._settled = self._settled, asyncio.Event()
        settled.set()
        self._save()

    def write_off(self, claim_id: str) -> None:
        """Charges what was held for a request whose end will never be known."""
        self.settle(Settlement(claim_id, self._in_flight[claim_id][1]))

    @property
    def _paid(self) -> float:
        return self.spent.dollars - sum(held for _, held in self._in_flight.values())

    def _must_wait(self, claim: Claim) -> bool:
        """Whether the requests in flight could use up the cap. Until a model has answered, any one could."""
        if self._caps.dollars is None:
            return False
        in_flight = self._in_flight.values()
        if any(model not in self._dearest for model, _ in in_flight):
            return True
        feared = sum(max(held, self._dearest[model]) for model, held in in_flight)
        return self._paid + feared >= self._caps.dollars


class RemotePayer:
    """Passes a trial's claims to its orchestrator, which keeps the run's one budget for all its gateways."""

    def __init__(self) -> None:
        self.events: asyncio.Queue[Claim | Settlement | None] = asyncio.Queue()  # None ends them
        self._verdicts: dict[str, asyncio.Future[Cap | None]] = {}

    async def claim(self, claim: Claim) -> Cap | None:
        self._verdicts[claim.id] = asyncio.get_running_loop().create_future()
        self.events.put_nowait(claim)
        return await self._verdicts[claim.id]

    def answer(self, claim_id: str, cap: Cap | None) -> None:
        if (verdict := self._verdicts.pop(claim_id, None)) and not verdict.done():
            verdict.set_result(cap)

    def settle(self, settlement: Settlement) -> None:
        self.events.put_nowait(settlement)
