"""A live run: its budget, and the provider errors that end it at once."""

import asyncio
from typing import Any

from arena.errors import HarnessError, InputError
from arena.providers import Provider, parse_prices
from arena.providers.known import BAD_KEY, NO_CREDIT, NO_SUCH_MODEL, real_keys
from arena.runner.drive_trial import Evidence, run_trial
from arena.runtimes import Worker
from arena.runtimes.gateway_client import GatewayClient
from arena.store import Store
from arena.trials.trial import Trial
from arena_gateway.billing.budget import CAP_MESSAGES, Budget, Cap, Caps, Claim, Settlement
from arena_gateway.billing.prices import PriceList, counts_of
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Usage
from arena_gateway.protocols import ROUTES
from arena_gateway.redaction import Masker
from arena_gateway.spec import Live, Upstream

DEFAULTS: dict[str, Any] = {"max_requests": 2000, "timeout": 120.0, "deadline": 600.0}
DEFAULT_MAX_COST = 2.0
DEFAULT_CONCURRENCY = 4


class LiveRun:
    def __init__(self, provider: Provider, store: Store) -> None:
        settings, spent = store.manifest.settings, store.manifest.spent
        self._provider = provider
        self._model = settings.model or ""
        self._prices = PriceList(provider.url, parse_prices(settings.price))
        self._caps = Caps(
            settings.max_requests, settings.max_cost or DEFAULT_MAX_COST, bool(settings.max_cost)
        )
        unpriced = Usage(spent.unpriced_prompt_tokens, spent.unpriced_completion_tokens)
        if (
            unpriced != Usage(0, 0)
            and (cost := self._prices.cost(counts_of(unpriced), self._model)) is not None
        ):
            spent.dollars += cost  # a price has been given since
            spent.unpriced_prompt_tokens = spent.unpriced_completion_tokens = 0
        self._budget = Budget(self._caps, spent, store.save_manifest)
        self._watch = ProviderWatch(provider, settings.model)
        self._under_way: set[asyncio.Future[None]] = set()

    def terms(self) -> str:
        caps = f"Caps: ${self._caps.dollars:g} and {self._caps.requests:,} requests."
        if not self._caps.strict and self._prices.cost({}, self._model) is None:
            caps += " The model has no known price, so the first may not bind. --price gives it one."
        return f"{self._model} at {self._provider.name}, with {self._provider.describe_key()}. {caps}"

    async def run_trial(self, trial: Trial, gateway: GatewayClient, worker: Worker) -> Evidence:
        if not (cap := self._budget.reached()):
            payer = _TrialPayer(self._budget)
            evidence = await self._run(trial, gateway, worker, payer)
            self._watch.check(evidence.capture.exchanges)
            if not (cap := payer.refused):
                return evidence
        if self._under_way:  # their requests are paid for, so they may finish
            await asyncio.wait(self._under_way)
        raise self._cap_error(cap)

    def check_cap(self) -> None:
        """A cap that could not bind fails the run, even if the reply that showed it was the last."""
        if cap := self._budget.cannot_bind():
            raise self._cap_error(cap)

    async def _run(
        self, trial: Trial, gateway: GatewayClient, worker: Worker, payer: "_TrialPayer"
    ) -> Evidence:
        upstream = Upstream(gateway.reachable(self._provider.url), self._provider.upstream.key)
        self._under_way.add(done := asyncio.get_running_loop().create_future())
        try:
            evidence = await run_trial(trial, gateway, worker, Live(upstream, dict(self._prices.own)), payer)
        finally:
            payer.give_up()
            self._under_way.remove(done)
            done.set_result(None)
        # A framework may have put a key together from a stream's pieces.
        return Masker([*upstream.secrets, *real_keys()]).mask_record(evidence)

    def _cap_error(self, cap: Cap) -> HarnessError:
        if cap == "requests":
            return HarnessError(
                f"The request cap of {self._caps.requests:,} is reached. Raise --max-requests."
            )
        if cap == "dollars":
            return HarnessError(f"The spending cap of ${self._caps.dollars:g} is reached. Raise --max-cost.")
        return HarnessError(CAP_MESSAGES[cap])


class _TrialPayer:
    """One trial's use of the run's budget."""

    def __init__(self, budget: Budget) -> None:
        self.refused: Cap | None = None
        self._budget = budget
        self._unsettled: set[str] = set()

    async def claim(self, claim: Claim) -> Cap | None:
        if cap := await self._budget.claim(claim):
            self.refused = cap
        else:
            self._unsettled.add(claim.id)
        return cap

    def settle(self, settlement: Settlement) -> None:
        self._unsettled.remove(settlement.id)
        self._budget.settle(settlement)

    def give_up(self) -> None:
        """Where the gateway was lost, or the run is stopping, no settlement will come."""
        while self._unsettled:
            self._budget.write_off(self._unsettled.pop())


class ProviderWatch:
    """Tells an outage, which may pass, from an error that every trial would meet."""

    def __init__(self, provider: Provider, model: str | None) -> None:
        self._provider = provider
        self._model = model
        self._was_reached = False
        self._proven: set[str] = set()  # the protocols on which the model has answered

    def check(self, exchanges: list[Exchange]) -> None:
        self._was_reached |= any(exchange.first_byte is not None for exchange in exchanges)
        self._proven |= {exchange.protocol for exchange in exchanges if exchange.answered}
        for exchange in exchanges:
            self._stop_if_hopeless(exchange)

    def _stop_if_hopeless(self, exchange: Exchange) -> None:
        status, name = exchange.status, self._provider.name
        if not exchange.real or status is None or (status == 200 and not _is_no_reply(exchange)):
            return
        said = f"It answered {status}: {exchange.error or exchange.response[:300].decode(errors='replace')}"
        if exchange.first_byte is None and not self._was_reached:
            raise InputError(f"{exchange.error}. Check --upstream.")
        if status == 402 or NO_CREDIT.search(exchange.response):
            raise InputError(f"The account at {name} is out of credit. {said}")
        if status != 401 and exchange.protocol in self._proven:
            return  # the key, the model and the route are good, so this is about one request
        if status in (401, 403) or BAD_KEY.search(exchange.response):
            raise InputError(f"{name} refused {self._provider.describe_key()}. {said}")
        if NO_SUCH_MODEL.search(exchange.response):
            raise InputError(f"{name} does not know the model {self._model!r}. {said}")
        if status in (200, 301, 302, 307, 308, 404, 405):
            check = f"Check --model, that --upstream ends in /v1, and that it speaks {exchange.protocol}"
            raise InputError(f"{name} has no such model or route. {check}. {said}")


def _is_no_reply(exchange: Exchange) -> bool:
    """Whether a whole body came that is neither a reply nor an error, such as a web page."""
    if exchange.answered or exchange.reply or exchange.ending != "complete":
        return False
    return ROUTES[exchange.protocol].read_reply(exchange.response).error is None
