"""Which trials a run holds."""

import platform
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import product

from arena.arenas.format.model import Arena
from arena.errors import InputError, unknown
from arena.frameworks import BASELINE, COMMON_PROFILES, Declaration, Framework
from arena.records import FORMAT_VERSION, SCORING_VERSION, Entry, FrameworkRecord, Manifest, RunKind, Settings
from arena.trials.input_hashes import input_hashes
from arena.trials.routes import routes_of
from arena.trials.task import Task, tasks_of
from arena.trials.trial import Trial


class Plan:
    def __init__(self, settings: Settings, arenas: list[Arena], frameworks: list[Framework]) -> None:
        self.settings = settings
        self.arenas = arenas
        self.frameworks = frameworks
        self.tasks = list(tasks_of(arenas, settings).values())
        known = dict.fromkeys(item.id for arena in arenas for item in arena.items)
        for item in settings.items:
            if item not in known:
                raise unknown("item", item, known)
        declared = (profile for framework in frameworks for profile in framework.declaration.profiles)
        profiles = dict.fromkeys([*COMMON_PROFILES, *declared])
        for profile in settings.profiles:
            if profile not in profiles:
                raise unknown("profile", profile, profiles)
        self._tasks_by_entry = {framework.name: self._assign(framework) for framework in frameworks}
        if not any(map(self.entries, frameworks)):
            asked = {"variant": settings.variants, "profile": settings.profiles}
            wanted = " with ".join(f"the {what} {' or '.join(asked[what])}" for what in asked if asked[what])
            raise InputError(f"None of these frameworks and items has {wanted}.")

    def entries(self, framework: Framework) -> list[Entry]:
        return list(self._tasks_by_entry[framework.name])

    def trials(self, framework: Framework) -> Iterator[Trial]:
        for entry, tasks in self._tasks_by_entry[framework.name].items():
            for task in tasks:
                for repeat in range(self.settings.repeat):
                    yield Trial(entry, framework.declaration, task, repeat)

    def count(self, framework: Framework) -> int:
        return sum(map(len, self._tasks_by_entry[framework.name].values())) * self.settings.repeat

    def _assign(self, framework: Framework) -> dict[Entry, list[Task]]:
        settings, declaration = self.settings, framework.declaration
        declared = {"default", *declaration.features, *declaration.unsupported}
        wanted = declared.intersection(settings.variants or declared)
        assigned: defaultdict[Entry, dict[tuple[str, str], Task]] = defaultdict(dict)
        peers = [each.declaration for each in self.frameworks] if framework.name == BASELINE else []
        routes = ((task, each) for task in self.tasks for each in routes_of(declaration, task, peers))
        for task, route in routes:
            streams = settings.streams or [task.arena.streamed or route.stream]
            profiles = self._profiles(declaration, task, route.protocol)
            ways = ["mcp"] if task.arena.over_mcp else settings.tools or ["functions"]
            for stream, tools, profile, variant in product(streams, ways, profiles, task.variants):
                if variant in wanted:
                    entry = Entry(
                        framework=framework.name,
                        version=framework.version,
                        variant=variant,
                        profile=profile,
                        protocol=route.protocol,
                        stream=stream,
                        tools=tools,
                    )
                    # Keyed, since a framework's own route may also be asked for by name.
                    assigned[entry][task.arena.name, task.item.id] = task
        return {entry: list(tasks.values()) for entry, tasks in assigned.items()}

    def _profiles(self, declaration: Declaration, task: Task, protocol: str) -> list[str]:
        item, alternatives = task.item.id, declaration.alternatives
        groups = {
            "all": ["shipped", "hardened"] if task.arena.hardened else ["shipped"],
            "cures": [cure.profile for cure in declaration.hardened if item in cure.cures],
            "alternatives": [name for name, each in alternatives.items() if item in each.changes],
        }
        asked = self.settings.profiles or ["shipped"]
        if "all" in asked:  # it says where these two run
            asked = [name for name in asked if name not in ("shipped", "hardened")]
        elsewhere = [
            name for name, each in alternatives.items() if protocol not in (each.protocols or [protocol])
        ]
        offered = set(declaration.profiles).difference(elsewhere)
        return [profile for name in asked for profile in groups.get(name, [name]) if profile in offered]

    def manifest(self) -> Manifest:
        entries = [entry for framework in self.frameworks for entry in self.entries(framework)]
        records = {framework.name: _record(framework) for framework in self.frameworks}
        planned = sum(map(self.count, self.frameworks))
        manifest = new_manifest(self.settings, entries, records, self.arenas, planned)
        functions = (tool.python for task in self.tasks for tool in task.tools.values() if tool.python)
        manifest.input_hashes = input_hashes(functions, self.settings.recording)
        return manifest


def new_manifest(
    settings: Settings,
    entries: list[Entry],
    frameworks: dict[str, FrameworkRecord],
    arenas: list[Arena],
    planned_trials: int,
    kind: RunKind = "trials",
) -> Manifest:
    return Manifest(
        format_version=FORMAT_VERSION,
        kind=kind,
        scoring_version=SCORING_VERSION,
        wirearena=version("wirearena"),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        platform=f"{platform.system()} {platform.machine()}",
        settings=settings,
        entries=entries,
        frameworks=frameworks,
        arena_hashes={arena.name: arena.content_hash() for arena in arenas},
        planned_trials=planned_trials,
    )


def _record(framework: Framework) -> FrameworkRecord:
    return FrameworkRecord(
        reference=framework.reference,
        version=framework.version,
        lock_hash=framework.lock_hash,
        adapter_hash=framework.adapter_hash,
        declaration=framework.declaration,
    )
