"""Which trials a run holds, and what the gateway and the worker are told for each."""

import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version

from msgspec.structs import asdict

from arena.arena_files.model import Arena, Controls, Item
from arena.arena_files.tools import Tool
from arena.errors import unknown
from arena.frameworks import BUILT_IN, Declaration, Framework
from arena.records import FORMAT_VERSION, Entry, FrameworkRecord, Manifest, Settings, TrialKey
from arena_gateway.dialects import RENDERERS, NoForm
from arena_gateway.spec import RoleScript, Step, ToolResult, TrialSpec
from arena_worker.job import Job, ToolSpec

_DEFAULT_MAX_CALLS = 10
_SPARE_CALLS = 4
_ATTEMPTS_PER_CALL = 10


@dataclass(frozen=True)
class Task:
    """An item with its tools, script and controls worked out. All its trials share it."""

    arena: Arena
    item: Item
    settings: Settings

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return self.arena.tools_of(self.item)

    @cached_property
    def script(self) -> list[Step]:
        return [step.compile(self.tools) for step in self.item.script]

    @cached_property
    def scripted_calls(self) -> int:
        return sum(step.reply is not None for step in self.script)

    @cached_property
    def _controls(self) -> Controls:
        return self.item.controls.over(self.arena.controls)

    @cached_property
    def max_calls(self) -> int:
        enough = max(_DEFAULT_MAX_CALLS, self.scripted_calls + _SPARE_CALLS)
        return self._controls.max_calls or self.settings.max_calls or enough

    def job(self, entry: Entry, trial_url: str = "") -> Job:
        controls, settings = self._controls, self.settings
        return Job(
            trial_url=trial_url,
            instructions=self.arena.instructions,
            input=self.item.input,
            tools=[ToolSpec(tool.name, tool.description, tool.parameters) for tool in self.tools.values()],
            model=controls.model or settings.model,
            temperature=settings.temperature if controls.temperature is None else controls.temperature,
            max_calls=self.max_calls,
            timeout=controls.timeout or settings.timeout,
            deadline=controls.deadline or settings.deadline,
            protocol=entry.protocol,
            stream=entry.stream,
            variant=entry.variant,
            profile=entry.profile,
        )


@dataclass(frozen=True)
class Trial:
    entry: Entry
    declaration: Declaration
    task: Task
    repeat: int

    @cached_property
    def key(self) -> TrialKey:
        task = self.task
        return TrialKey(**asdict(self.entry), arena=task.arena.name, item=task.item.id, repeat=self.repeat)

    def job(self, trial_url: str = "") -> Job:
        return self.task.job(self.entry, trial_url)

    def spec(self) -> TrialSpec:
        task = self.task
        return TrialSpec(
            roles=[RoleScript(None, "", task.script, bool(task.tools))],
            dialect=self.declaration.dialect,
            tools={name: _results(tool) for name, tool in task.tools.items()},
            max_calls=task.max_calls,
            max_attempts=task.max_calls * _ATTEMPTS_PER_CALL + len(task.script),
        )

    def why_unsupported(self) -> str | None:
        if clash := self.task.tools.keys() & self.declaration.control_tools:
            return f"the framework keeps the tool name {min(clash)!r} for itself"
        try:
            for step in self.task.script:
                if step.reply:
                    RENDERERS[self.declaration.dialect](step.reply)
        except NoForm as reason:
            return str(reason)
        return None


def _results(tool: Tool) -> list[ToolResult] | None:
    if tool.results is None:
        return None
    return [
        ToolResult(result.returns or result.raises or "", result.raises is not None, result.when)
        for result in tool.results
    ]


class Plan:
    def __init__(self, settings: Settings, arenas: list[Arena], frameworks: list[Framework]) -> None:
        self.settings = settings
        self.arenas = arenas
        self.frameworks = frameworks
        self.tasks = list(tasks_of(arenas, settings).values())
        known = [item.id for arena in arenas for item in arena.items]
        for item in settings.items:
            if item not in known:
                raise unknown("item", item, known)

    def entries(self, framework: Framework) -> list[Entry]:
        protocol = framework.declaration.protocols[0]
        return [Entry(framework=framework.name, version=framework.version, protocol=protocol)]

    def trials(self, framework: Framework) -> Iterator[Trial]:
        for entry in self.entries(framework):
            for task in self.tasks:
                for repeat in range(self.settings.repeat):
                    yield Trial(entry, framework.declaration, task, repeat)

    def count(self, framework: Framework) -> int:
        return len(self.entries(framework)) * len(self.tasks) * self.settings.repeat

    def manifest(self) -> Manifest:
        return Manifest(
            format_version=FORMAT_VERSION,
            wirearena=version("wirearena"),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            platform=f"{platform.system()} {platform.machine()}",
            settings=self.settings,
            entries=[entry for framework in self.frameworks for entry in self.entries(framework)],
            frameworks={framework.name: _record(framework) for framework in self.frameworks},
            arena_hashes={arena.name: arena.content_hash() for arena in self.arenas},
            planned_trials=sum(map(self.count, self.frameworks)),
        )


def tasks_of(arenas: list[Arena], settings: Settings) -> Mapping[tuple[str, str], Task]:
    return {
        (arena.name, item.id): Task(arena, item, settings)
        for arena in arenas
        for item in arena.items
        if not settings.items or item.id in settings.items
    }


def _record(framework: Framework) -> FrameworkRecord:
    return FrameworkRecord(
        reference=framework.name if framework.folder.parent == BUILT_IN else str(framework.folder),
        version=framework.version,
        lock_hash=framework.lock_hash,
        adapter_hash=framework.adapter_hash,
        declaration=framework.declaration,
    )
