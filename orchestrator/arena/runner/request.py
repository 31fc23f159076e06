"""Turns what the user asked for into a plan, for a new run or for one that is resumed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arena.arenas import load_arenas
from arena.environments.repin import Pins, frameworks_of, select_frameworks
from arena.errors import InputError, suggestion
from arena.frameworks import BASELINE, built_in_names
from arena.providers import Provider, parse_prices
from arena.records import Settings
from arena.report.headline import behaviours
from arena.runner import live, replay
from arena.runtimes.choice import choose_runtime
from arena.store import LOCKS, Store, read_run
from arena.trials.plan import Plan
from arena_gateway.protocols import DEFAULT_PROTOCOL

# A resumed run may change these, since they alter no trial.
_ADJUSTABLE = ("max_cost", "max_requests", "price", "key_env", "trust_model_code")


@dataclass(frozen=True)
class RunRequest:
    arenas: Sequence[str]
    frameworks: Sequence[str]
    settings: dict[str, Any]  # only those that the user gave
    workers: int | None = None
    concurrency: int | None = None
    upstream: str | None = field(default=None, repr=False)
    pins: Pins = field(default_factory=Pins)


def for_the_headline(request: RunRequest) -> RunRequest:
    """Adds the baseline. Unless arenas or items are named, it chooses those that the headline needs."""
    if request.settings.get("mode", "mock") != "mock":  # where nothing unasked may be spent
        return request
    named = [reference.partition("@")[0] for reference in request.frameworks]
    if named and not {"all", BASELINE}.intersection(named):
        request = replace(request, frameworks=[BASELINE, *request.frameworks])
    if request.arenas or "items" in request.settings:
        return request
    whole = [behaviours.WORKLOAD, behaviours.SHORT_TASKS]
    arenas = dict.fromkeys([*whole, *(arena for arena, _ in behaviours.ITEMS)])
    items = [
        *(item.id for arena in load_arenas(whole) for item in arena.items),
        *(item for _, item in behaviours.ITEMS),
    ]
    return replace(request, arenas=list(arenas), settings=request.settings | {"items": items})


def plan_new_run(request: RunRequest) -> Plan:
    given: dict[str, Any] = request.settings | {"runtime": choose_runtime(request.settings.get("runtime"))}
    mode = given.get("mode", "mock")
    _check_mode(mode, given, request.upstream)
    if mode == "replay":
        return _plan_replay(request, given)
    arenas, frameworks = load_arenas(request.arenas), select_frameworks(request.frameworks, request.pins)
    if request.upstream is None:
        return Plan(Settings(**given), arenas, frameworks)
    settings = Settings(**live.DEFAULTS | given)
    provider = Provider(request.upstream, settings.key_env)
    provider.require_key()
    parse_prices(settings.price)
    settings.provider, settings.origin = provider.name, provider.origin
    if not settings.protocols:
        defaults = {framework.declaration.protocols[0] for framework in frameworks}
        if provider.only_protocol:
            settings.protocols = [provider.only_protocol]
        else:  # one provider seldom speaks them all
            settings.protocols = list(defaults) if len(defaults) == 1 else [DEFAULT_PROTOCOL]
    if not request.arenas or "all" in request.arenas:
        arenas = [arena for arena in arenas if arena.live]
    return Plan(settings, arenas, frameworks)


def _check_mode(mode: str, given: dict[str, Any], upstream: str | None) -> None:
    if mode == "live" and not (upstream and given.get("model")):
        raise InputError("--mode live needs --upstream URL and --model NAME.")
    if mode != "live" and (upstream or given.keys() & {"key_env", "price", "max_cost", "max_requests"}):
        raise InputError("--upstream, --key-env, --price, --max-cost and --max-requests need --mode live.")
    if mode == "replay" and "recording" not in given:
        raise InputError("--mode replay needs --from RUN.")
    if mode != "replay" and ("recording" in given or "paced" in given):
        raise InputError("--from and --paced need --mode replay.")


def _plan_replay(request: RunRequest, given: dict[str, Any]) -> Plan:
    with read_run(Path(given["recording"])) as recording:
        manifest, recorded = recording.manifest, {arena.name: arena for arena in recording.arenas}
        is_traffic = manifest.is_traffic
        chosen = [name for name in request.frameworks if name != "all"]
        if not (is_traffic or given.get("trust_model_code")) and (code := _own_code(recording, bool(chosen))):
            raise InputError(f"The recording would run {code}. If you trust it, add --trust-model-code.")
        as_recorded = [] if is_traffic or chosen else frameworks_of(recording)
    elsewhere = "`arena import recording` makes an arena of it, which runs on any framework."
    if is_traffic:
        raise InputError(f"{given['recording']} holds one client's traffic, not trials. {elsewhere}")
    if as_recorded and request.pins != Pins():
        chosen = [framework.reference for framework in as_recorded]
    frameworks = select_frameworks(chosen, request.pins) if chosen else as_recorded
    for framework in frameworks:
        if framework.name not in manifest.frameworks:
            raise InputError(f"The recording has no trial of {framework.name}. {elsewhere}")
    arenas = []
    for reference in [name for name in request.arenas if name != "all"] or recorded:
        [arena] = [recorded[reference]] if reference in recorded else load_arenas([reference])
        if arena.name not in recorded:
            raise InputError(f"The recording has no arena {arena.name!r}. {suggestion(arena.name, recorded)}")
        arenas.append(arena)
    inherited = {name: getattr(manifest.settings, name) for name in replay.INHERITED}
    if inherited["items"]:
        kept = {item.id for arena in arenas for item in arena.items}
        inherited["items"] = [item for item in inherited["items"] if item in kept] or inherited["items"]
    return Plan(Settings(**inherited | given), arenas, frameworks)


def _own_code(recording: Store, frameworks_are_named: bool) -> str | None:
    """Recordings get shared, so replaying one must not run what it names unasked."""
    tools = (
        tool for arena in recording.arenas for item in arena.items for tool in arena.tools_of(item).values()
    )
    named = [f"the function {tool.python}" for tool in tools if tool.python]
    frameworks = {} if frameworks_are_named else recording.manifest.frameworks
    for name, record in frameworks.items():
        if record.reference not in built_in_names() or (recording.folder / LOCKS / f"{name}.lock").exists():
            named.append(f"{record.reference}, from a folder or a lock of its own")
    return named[0] if named else None


def plan_resumed_run(request: RunRequest, store: Store) -> Plan:
    stored = store.manifest
    frameworks = frameworks_of(store)
    if request.frameworks and not (store.folder / LOCKS).exists():
        frameworks = select_frameworks(request.frameworks, request.pins)
    arenas = store.arenas if request.arenas in ((), ("all",)) else load_arenas(request.arenas)
    for name in _ADJUSTABLE:
        setattr(stored.settings, name, request.settings.get(name, getattr(stored.settings, name)))
    parse_prices(stored.settings.price)
    plan = Plan(stored.settings, arenas, frameworks)
    if difference := _difference(plan, store, request):
        raise InputError(f"Cannot resume {store.folder}: {difference}.")
    return plan


def _difference(plan: Plan, store: Store, request: RunRequest) -> str | None:
    """One run must not mix trials that were made in different ways."""
    stored, wanted = store.manifest, plan.manifest()
    for name, value in request.settings.items():
        if getattr(stored.settings, name) != value:
            return f"it was started with {name} {getattr(stored.settings, name)}, not {value}"
    if other_upstream := _other_upstream(stored.settings, request.upstream):
        return other_upstream
    for what, digest in stored.input_hashes.items():
        if wanted.input_hashes.get(what) != digest and store.finished():
            return f"{what} has changed"
    stored.input_hashes = wanted.input_hashes
    if wanted.arena_hashes != stored.arena_hashes:
        return "it was started with other arenas, or their contents have changed"
    if wanted.frameworks.keys() != stored.frameworks.keys():
        return f"it was started with the frameworks {', '.join(stored.frameworks)}"
    has_results = {framework for framework, *_ in store.finished()}
    for name, now in wanted.frameworks.items():
        then = stored.frameworks[name]
        if (now.lock_hash, now.adapter_hash) != (then.lock_hash, then.adapter_hash):
            if name in has_results or now.version != then.version:
                return f"the lock file or the adapter of {name} has changed"
            stored.frameworks[name] = now  # it never ran, and has since been mended
    return None


def _other_upstream(stored: Settings, upstream: str | None) -> str | None:
    """The run's key goes only to the server that it was given for."""
    if stored.provider is None:
        return "it is not a live run" if upstream else None
    if upstream is None:
        return f"give its --upstream at {stored.provider} again, as a run does not store the URL"
    provider = Provider(upstream)
    if provider.name != stored.provider or stored.origin not in (None, provider.origin):
        return f"it was started with another --upstream, at {stored.provider}"
    if stored.key_env and not os.environ.get(stored.key_env, "").strip():
        return f"its key was in {stored.key_env}, which is not set"
    return None
