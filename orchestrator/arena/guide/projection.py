"""What a task would cost on each framework: measured calls and tokens, at a model's list price."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from arena.errors import InputError
from arena.findings.cost.delegation import DelegationCost
from arena.findings.results import counted, passed, without_variant
from arena.guide.needs import Needs
from arena.records import Entry
from arena.report.headline import Headline
from arena.report.headline.behaviours import SHORT_TASKS, WORKLOAD
from arena.report.summary import Summary
from arena_gateway.billing.prices import cost_of, maker_of
from arena_gateway.conversation import Usage
from arena_gateway.protocols import DEFAULT_PROTOCOL, PROTOCOLS

_LONG_LOOPS = "growth"


class Unmeasured(Exception):
    """Why the results hold no cost for an entry."""


@dataclass(frozen=True)
class Projection:
    """The calls and tokens of one task, and the dollars of a month of them."""

    calls: float
    prompt_tokens: float
    completion_tokens: float
    dollars_a_month: float | None
    dollars_with_a_cache: float | None  # None: no cache was simulated, or none would serve
    mechanism: str | None
    protocol: str  # on which the tokens were counted

    @property
    def cost(self) -> float:
        """In tokens, where the model has no price."""
        return self.dollars_a_month or self.prompt_tokens + self.completion_tokens


class Projector:
    def __init__(self, summary: Summary, headline: Headline, needs: Needs) -> None:
        self._summary, self._headline, self._needs = summary, headline, needs
        self.is_priced = cost_of(Usage(0, 0), needs.model) is not None
        short = SHORT_TASKS if SHORT_TASKS in headline.arenas else headline.cost_arena
        arenas = {None: headline.cost_arena, "conversation": WORKLOAD, "short": short, "long": _LONG_LOOPS}
        self._arena = arenas[needs.loop]
        if self._arena not in headline.arenas:
            raise InputError(f"These results measure no {needs.loop} loop: they have no arena {self._arena}.")
        longest = max((chain.size for chain in summary.figures.chains), default=1)
        if needs.roles > longest:
            raise InputError(
                f"These results measure no chain of {needs.roles} roles. The longest has {longest}."
            )
        makers = {name: maker_of(protocol.DEFAULT_MODEL) for name, protocol in PROTOCOLS.items()}
        maker = maker_of(needs.model)
        self._has_own_protocol = maker in makers.values()
        # Other makers' models are served in OpenAI's form.
        maker = maker if self._has_own_protocol else makers[DEFAULT_PROTOCOL]
        self._protocols = [name for name in makers if makers[name] == maker]
        settings = summary.manifest.settings
        self._met_the_model = settings.mode != "mock" and settings.model == needs.model
        self._priced_on = {entry: self._on_the_models_protocol(entry) for entry in headline.entries}
        self._items = self._fair_items()
        self.has_turns = any(score.turns for score in summary.scores if score.arena == self._arena)

    def _on_the_models_protocol(self, entry: Entry) -> Entry | None:
        """Each maker counts tokens in its own way, and bills its own wrapping of the tools."""
        if self._met_the_model:
            return entry
        protocols = sorted(self._protocols, key=lambda name: name != entry.protocol)
        found = (self._headline.on_protocol(entry, protocol, self._arena) for protocol in protocols)
        return next(
            (each for each in found if each and counted(self._headline.trials(each, self._arena))), None
        )

    def _fair_items(self) -> list[str]:
        """The items that the most entries passed, so that none looks cheap for losing a costly one."""
        by_entry = [
            passed(self._headline.trials(entry, self._arena)) for entry in self._priced_on.values() if entry
        ]
        passers: dict[str, set[Entry]] = {}
        for score in (score for scores in by_entry for score in scores):
            passers.setdefault(score.item, set()).add(score.entry)
        most = max(passers.values(), key=len, default=set())
        items = [item for item, entries in passers.items() if entries == most]
        # The long loops differ too much for a mean of them to stand for any.
        return items[:1] if self._needs.loop == "long" else items

    def basis(self) -> Iterator[str]:
        task = f"the mean of {len(self._items)} items of {self._arena}"
        if len(self._items) == 1:
            task = f"the item {self._items[0]} of {self._arena}"
        if self.has_turns:
            task += ", with all its turns" if len(self._items) == 1 else ", each with all its turns"
        if self._needs.roles > 1:
            task += f", plus what a chain of {self._needs.roles} roles adds to one"
        price = f" Dollars are list prices of {self._needs.model}, for {self._needs.volume:,} tasks a month."
        yield f"A task is {task}.{price if self.is_priced else ''}"

    def not_measured(self) -> Iterator[str]:
        model = self._needs.model
        if self.has_turns:
            yield "A cache's hits: these are simulated, as if caching were turned on and no entry expired."
        if not self.is_priced:
            yield f"Dollars: no list price is known for {model}, so the order is by tokens."
        if not (self._has_own_protocol or self._met_the_model):
            yield f"How {model} counts tokens: these were counted as OpenAI does."
        if moved := {priced.protocol for own, priced in self._priced_on.items() if priced and priced != own}:
            yield f"Needs and hazards on {', '.join(sorted(moved))}: they are of each framework's own route."

    def project(self, own: Entry, mechanisms: list[str] | None) -> Projection:
        """`mechanisms` narrows the ways to delegate that may be used."""
        if not (entry := self._priced_on[own]):
            declaration = self._summary.manifest.frameworks[own.framework].declaration
            why = declaration.unsupported.get(self._protocols[0], f"it was not run on {self._protocols[0]}")
            raise Unmeasured(f"no cost on {self._needs.model}: {why}")
        trials = [s for s in passed(self._headline.trials(entry, self._arena)) if s.item in self._items]
        if not trials or {score.item for score in trials} != set(self._items):
            raise Unmeasured(
                f"cost: it did not pass the items of {self._arena} that the others are priced on"
            )
        calls = fmean(score.llm_calls for score in trials)
        prompt = fmean(score.prompt_tokens for score in trials)
        completion = fmean(score.completion_tokens for score in trials)
        cached = fmean(score.cached_tokens for score in trials)
        if self._needs.roles == 1:
            return self._priced(calls, prompt, completion, cached, None, entry.protocol)
        options = [
            self._priced(
                calls + team.calls - alone.calls,
                prompt + team.prompt_tokens - alone.prompt_tokens,
                completion + team.completion_tokens - alone.completion_tokens,
                cached,
                team.entry.variant,
                entry.protocol,
            )
            for alone, team in self._chains(entry)
            if mechanisms is None or team.entry.variant in mechanisms
        ]
        if not options:
            way = self._needs.mechanism or "any mechanism"
            raise Unmeasured(f"{self._needs.roles} roles: it passed no such chain by {way}")
        return min(options, key=lambda option: option.cost)

    def _chains(self, entry: Entry) -> Iterator[tuple[DelegationCost, DelegationCost]]:
        """One role alone and the whole chain, for each way that the entry has to delegate."""
        chains = {
            (c.entry, c.size): c
            for c in self._summary.figures.chains
            if without_variant(c.entry) == without_variant(entry)
        }
        for (variant, size), team in chains.items():
            alone = chains.get((without_variant(variant), 1)) or chains.get((variant, 1))
            is_wanted = variant.variant != "default" and self._needs.mechanism in (None, variant.variant)
            if alone and is_wanted and size == self._needs.roles:
                yield alone, team

    def _priced(
        self,
        calls: float,
        prompt: float,
        completion: float,
        cached: float,
        mechanism: str | None,
        protocol: str,
    ) -> Projection:
        def dollars(read: float, written: float) -> float | None:
            # A price may step up with a request's size, so it is the mean request that is priced.
            share = max(calls, 1)
            sent, said, hit, new = (round(each / share) for each in (prompt, completion, read, written))
            price = cost_of(
                Usage(sent, said, cache_read=hit, cache_write=min(new, sent - hit)), self._needs.model
            )
            return None if price is None else price * share * self._needs.volume

        with_a_cache = dollars(cached, prompt - cached) if cached else None
        return Projection(calls, prompt, completion, dollars(0, 0), with_a_cache, mechanism, protocol)
