"""A live run: its allowance, and the provider errors that end it at once."""

import re
import secrets
from typing import Any

from arena.errors import HarnessError, InputError
from arena.gateway_client import GatewayClient
from arena.legs import Evidence, run_trial
from arena.modes.upstreams import Provider
from arena.records import Settings
from arena.runtimes import Worker
from arena.store import Store
from arena.trials import Trial
from arena_gateway.capture import Exchange
from arena_gateway.redaction import Masker
from arena_gateway.sources.live import NOT_A_REPLY
from arena_gateway.spec import Allowance, Live, Upstream

DEFAULTS: dict[str, Any] = {"max_cost": 2.0, "max_requests": 2000, "timeout": 120.0, "deadline": 600.0}
DEFAULT_CONCURRENCY = 4

_NO_CREDIT = re.compile(rb"insufficient_quota|credit balance")
_NO_SUCH_MODEL = re.compile(
    rb"model_not_found|invalid[_ ]model|(unknown|not a valid) model|model not (exist|found)", re.IGNORECASE
)
_BAD_KEY = re.compile(rb"API_KEY_INVALID|(invalid|incorrect) api[_ ]key|valid api key", re.IGNORECASE)


class LiveRun:
    def __init__(self, provider: Provider, store: Store, gateways: int) -> None:
        self._provider = provider
        self._settings: Settings = store.manifest.settings
        self._spent = store.manifest.spent
        self._store = store
        self._watch = ProviderWatch(provider, self._settings.model)
        self._allowance = self._share(gateways)

    async def run_trial(self, trial: Trial, gateway: GatewayClient, worker: Worker) -> Evidence:
        # Gateways enforce the caps. This is for one that restarted, and so forgot what it had spent.
        if self._spent.requests >= (self._settings.max_requests or 0):
            raise self._cap_error("request cap")
        if self._spent.dollars >= (self._settings.max_cost or 0):
            raise self._cap_error("spending cap")
        protocol = trial.entry.protocol
        upstream = Upstream(gateway.reachable(self._provider.url), self._provider.upstream_for(protocol).key)
        evidence = await run_trial(trial, gateway, worker, Live({protocol: upstream}, self._allowance))
        exchanges = evidence.capture.exchanges
        self._spent.requests += sum(exchange.real for exchange in exchanges)
        self._spent.dollars += sum(exchange.cost or 0.0 for exchange in exchanges)
        self._store.save_manifest()
        self._watch.check(exchanges)
        if refused := next((each for each in exchanges if each.kind == "over_budget"), None):
            raise self._cap_error(refused.error or "cap")
        # A framework may have put a key together from a stream's pieces.
        return Masker([upstream.key or ""]).mask_record(evidence)

    def _share(self, gateways: int) -> Allowance:
        dollars = (self._settings.max_cost or 0) - self._spent.dollars
        requests = (self._settings.max_requests or 0) - self._spent.requests
        return Allowance(secrets.token_hex(8), dollars / gateways, requests // gateways)

    def _cap_error(self, cap: str) -> HarnessError:
        settings = self._settings
        if cap == "request cap":
            return HarnessError(
                f"The request cap of {settings.max_requests:,} is reached. Raise --max-requests."
            )
        return HarnessError(f"The spending cap of ${settings.max_cost:g} is reached. Raise --max-cost.")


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
        if not exchange.real or status is None or (status == 200 and exchange.error != NOT_A_REPLY):
            return
        said = f"It answered {status}: {exchange.error or exchange.response[:300].decode(errors='replace')}"
        if exchange.first_byte is None and not self._was_reached:
            raise InputError(f"{exchange.error}. Check --upstream.")
        if status == 402 or _NO_CREDIT.search(exchange.response):
            raise InputError(f"The account at {name} is out of credit. {said}")
        if status != 401 and exchange.protocol in self._proven:
            return  # the key, the model and the route are good, so this is about one request
        if status in (401, 403) or _BAD_KEY.search(exchange.response):
            raise InputError(f"{name} refused {self._provider.describe_key(exchange.protocol)}. {said}")
        if _NO_SUCH_MODEL.search(exchange.response):
            raise InputError(f"{name} does not know the model {self._model!r}. {said}")
        if status in (200, 301, 302, 307, 308, 404, 405):
            check = f"Check --model, that --upstream ends in /v1, and that it speaks {exchange.protocol}"
            raise InputError(f"{name} has no such model or route. {check}. {said}")
