"""An item with its tools, roles, script and controls worked out. All its trials share one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, get_args

from arena.arenas.format.model import Arena, Controls, Item, Role
from arena.arenas.format.tools import Tool
from arena.frameworks import Feature, Mechanism
from arena.records import Settings
from arena.trials.role_scripts import RoleSteps
from arena_gateway.spec import ToolResult
from arena_worker.job import Denial, ToolSpec

_DEFAULT_MAX_CALLS = 10
_SPARE_CALLS = 4


@dataclass(frozen=True)
class Task:
    arena: Arena
    item: Item
    settings: Settings
    # Where each of the user's Python functions is served, once the run has started them.
    function_urls: dict[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return self.arena.tools_of(self.item)

    @cached_property
    def roles(self) -> list[Role]:
        return self.arena.roles_of(self.item)

    @property
    def output_schema(self) -> dict[str, Any] | None:
        return self.arena.output_schema_of(self.item)

    @cached_property
    def variants(self) -> list[str]:
        """The ways in which it can be done."""
        delegating = get_args(Mechanism) if self.roles else ()
        others = {"native_output": self.output_schema, "trimming": self.item.trim}
        return ["default", *delegating, *(variant for variant in others if others[variant])]

    @cached_property
    def needs(self) -> list[Feature]:
        """The features that it needs in every variant."""
        needed: dict[Feature, bool] = {
            "pause": any(tool.needs_approval for tool in self.tools.values()),
            "guard": any(tool.deny for tool in self.tools.values()),
            "turns": bool(self.item.turns),
            "restart": any(turn.restart for turn in self.item.turns),
        }
        return [feature for feature in needed if needed[feature]]

    @cached_property
    def turns(self) -> list["Task"]:
        """Each as a task of its own."""
        return [replace(self, item=self.item.as_turn(turn)) for turn in self.item.turns]

    def of_turn(self, number: int) -> "Task":
        return self.turns[number] if self.turns else self

    @cached_property
    def role_steps(self) -> list[RoleSteps]:
        role_steps = [RoleSteps(self.roles[0].name if self.roles else None)]
        for step in self.item.script:
            if step.delegate:
                role_steps[-1].delegate = step.delegate
                role_steps.append(RoleSteps(step.delegate.to))
            else:
                role_steps[-1].steps += step.compile(self.tools, self.output_schema)
        return role_steps

    @cached_property
    def controls(self) -> Controls:
        settings = self.settings
        scripts = [turn.script for turn in self.item.turns] or [self.item.script]
        steps = max(sum(step.times for step in script) for script in scripts) + 2 * len(self.roles)
        of_the_run = Controls.model_construct(
            model=settings.model,
            temperature=settings.temperature,
            max_calls=settings.max_calls or max(_DEFAULT_MAX_CALLS, steps + _SPARE_CALLS),
            timeout=settings.timeout,
            deadline=settings.deadline,
        )
        return self.item.controls.over(self.arena.controls.over(of_the_run))

    @property
    def max_calls(self) -> int:
        assert self.controls.max_calls
        return self.controls.max_calls

    @cached_property
    def tools_for_worker(self) -> list[ToolSpec]:
        return [
            ToolSpec(
                tool.name,
                tool.description,
                tool.parameters,
                tool.needs_approval,
                [Denial(rule.when, rule.reason) for rule in tool.deny],
            )
            for tool in self.tools.values()
        ]

    @cached_property
    def tools_for_gateway(self) -> dict[str, list[ToolResult] | None]:
        return {
            name: [each for result in tool.results or [] for each in result.compile()] or None
            for name, tool in self.tools.items()
        }


def tasks_of(arenas: list[Arena], settings: Settings) -> dict[tuple[str, str], Task]:
    return {
        (arena.name, item.id): Task(arena, item, settings)
        for arena in arenas
        for item in arena.items
        if not settings.items or item.id in settings.items
    }
