"""Which trials a run holds."""

import platform
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import product

from arena.arenas.format.model import Arena
from arena.errors import InputError, unknown
from arena.frameworks import Framework
from arena.records import FORMAT_VERSION, Entry, FrameworkRecord, Manifest, RunKind, Settings
from arena.trials.input_hashes import input_hashes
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
        self._tasks_by_entry = {framework.name: self._assign(framework) for framework in frameworks}
        if not any(map(self.entries, frameworks)):
            raise InputError(
                f"None of these frameworks and items has the variant {' or '.join(settings.variants)}."
            )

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
        assigned = defaultdict(list)
        for protocol, task in product(settings.protocols or declaration.protocols[:1], self.tasks):
            streams = settings.streams or ([True] if task.arena.streamed else declaration.streams[:1])
            for stream, profile, variant in product(streams, self._profiles(task), task.variants):
                if variant in wanted:
                    entry = Entry(
                        framework=framework.name,
                        version=framework.version,
                        variant=variant,
                        profile=profile,
                        protocol=protocol,
                        stream=stream,
                    )
                    assigned[entry].append(task)
        return dict(assigned)

    def _profiles(self, task: Task) -> list[str]:
        if "all" in self.settings.profiles:
            return ["shipped", "hardened"] if task.arena.hardened else ["shipped"]
        return self.settings.profiles or ["shipped"]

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
