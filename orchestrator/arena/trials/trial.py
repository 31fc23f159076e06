"""One item on one entry: what the gateway and the worker are told, or why it cannot run."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

from msgspec.structs import asdict

from arena.frameworks import Declaration, Delegation, Mechanism
from arena.records import Entry, TrialKey
from arena.trials.role_scripts import cast
from arena.trials.support import why_not_runnable, why_not_scriptable
from arena.trials.task import Task
from arena_gateway.conversation import Tool, compact_json
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.scripted.model import served_name
from arena_gateway.spec import Live, McpServer, Replay, RoleScript, TrialSpec, TurnScript
from arena_worker.job import Job, Role

DENIAL = "The request was denied by the person who reviewed it."

_ATTEMPTS_PER_CALL = 10
_LIFETIME = 3600.0  # beyond its deadlines, since a job may wait in a queue
_ASK_FOR_A_RECORD = "Give the answer as one JSON object, with nothing around it, that fits this schema:"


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

    @property
    def delegates(self) -> bool:
        return self.entry.variant in get_args(Mechanism)

    @property
    def is_over_mcp(self) -> bool:
        return self.entry.tools == "mcp" and bool(self.task.tools)

    def declared_name(self, offered: str) -> str:
        """A tool's name, less what the framework puts before it."""
        if self.is_over_mcp and offered not in self.control_tools:
            return served_name(offered, self.task.tools)
        return offered.removeprefix(self.declaration.tool_prefix)

    @property
    def delegation(self) -> Delegation | None:
        return next(
            (form for name, form in self.declaration.delegation.items() if name == self.entry.variant), None
        )

    @cached_property
    def control_tools(self) -> set[str]:
        """The tools that the framework may offer beside the declared ones."""
        names = set(self.declaration.control_tools)
        if self.delegation:
            names |= {self.delegation.tool.replace("{role}", role.name) for role in self.task.roles}
        return names | ({self._output_tool} if self._output_tool else set())

    @cached_property
    def scripts(self) -> list[RoleScript]:
        task = self.task
        if not self.delegates:
            steps = [step for turn in task.turns or [task] for part in turn.role_steps for step in part.steps]
            return [RoleScript(None, "", steps, bool(task.tools))]
        steps_of = cast(task.role_steps, self.entry.variant, self.delegation)
        return [
            RoleScript(
                role.name,
                role.instructions,
                steps_of.get(role.name, []),
                has_tools=bool(role.tools or (role.delegates and self.delegation)),
            )
            for role in task.roles
        ]

    @property
    def scripted_calls(self) -> int:
        # A step that depends on what was heard stands in for another, or is a second try.
        steps = [
            step
            for role in self.scripts
            for step in role.steps
            if not (step.unless_heard or step.unless_called)
        ]
        return sum(1 for step in steps if step.reply and (step.reply.calls or not step.if_heard))

    def job(self, trial_url: str = "") -> Job:
        task, entry, controls = self.task, self.entry, self.task.controls
        assert controls.temperature is not None and controls.timeout and controls.deadline
        shared = [task.item.instructions or task.arena.instructions]
        if task.output_schema and entry.variant != "native_output":
            shared.append(f"{_ASK_FOR_A_RECORD} {compact_json(task.output_schema)}")
        roles = [
            Role(
                role.name,
                role.description,
                "\n".join([*shared, role.instructions]),
                role.tools,
                role.delegates or [],
            )
            for role in task.roles
        ]
        return Job(
            trial_url=trial_url,
            # One agent is given the words of every role.
            instructions="\n".join([*shared, *(role.instructions for role in task.roles)]),
            input=task.item.opening,
            tools=task.tools_for_worker,
            model=controls.model or PROTOCOLS[entry.protocol].DEFAULT_MODEL,
            temperature=controls.temperature,
            max_calls=None if controls.own_cap else task.max_calls,
            timeout=controls.timeout,
            deadline=controls.deadline,
            protocol=entry.protocol,
            stream=entry.stream,
            variant=entry.variant,
            profile=entry.profile,
            roles=roles if self.delegates else [],
            output_schema=task.output_schema if entry.variant == "native_output" else None,
            over_mcp=self.is_over_mcp,
            conversation=task.item.turns[0].conversation if task.item.turns else None,
            skip_sleeps=not task.settings.real_time and task.settings.mode != "live",
            kill_at_pause=task.item.kill_at_pause,
            watch_egress=task.item.watches_egress,
        )

    def spec(self, source: Live | Replay | None = None) -> TrialSpec:
        task = self.task
        return TrialSpec(
            source=source,
            lifetime=_LIFETIME + (task.controls.deadline or 0) * (4 + len(task.turns)),
            roles=self.scripts,
            turns=[
                TurnScript(turn.input, own.role_steps[0].steps, turn.cancel_during)
                for turn, own in zip(task.item.turns, task.turns, strict=True)
            ],
            mcp=self._mcp_server() if self.is_over_mcp else None,
            dialect=self.declaration.dialect,
            tool_prefix=self.declaration.tool_prefix,
            side_requests=self.declaration.side_requests,
            structured=task.output_schema is not None,
            output_tool=self._output_tool,
            tools=task.tools_for_gateway,
            max_calls=task.max_calls,
            max_attempts=task.max_calls * _ATTEMPTS_PER_CALL + sum(len(role.steps) for role in self.scripts),
        )

    def _mcp_server(self) -> McpServer:
        tools = [Tool(tool.name, tool.description, tool.parameters) for tool in self.task.tools.values()]
        return McpServer(tools, **dict(self.task.item.mcp_server))

    def why_unsupported(self) -> str | None:
        reason = why_not_runnable(self.entry, self.declaration, self.task, self.control_tools)
        if reason is not None or self.task.settings.mode != "mock":
            return reason
        return why_not_scriptable(self.entry, self.declaration, self.scripts, self._output_tool)

    @property
    def _output_tool(self) -> str | None:
        return self.declaration.output_tool if self.entry.variant == "native_output" else None
