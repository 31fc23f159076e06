"""What the scorers take: a conversation, and for a trial also its expectations and its tool runs."""

import copy
import dataclasses
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from arena.frameworks import Feedback
from arena.scoring.real_replies import interpret
from arena.transcript.conversation import Conversation
from arena.transcript.requests import Request, read_requests
from arena.trials.task import Task
from arena.trials.trial import Trial
from arena.util.text import holds
from arena_gateway.capture import Capture, ToolRun
from arena_gateway.conversation import Reply
from arena_worker.job import Job, Result


class Case:
    """A conversation of which nothing is known but the wire."""

    def __init__(self, conversation: Conversation, following: Sequence[Conversation] = ()) -> None:
        self.following = following  # those that began soon after its end
        self.conversation = conversation
        self.requests = conversation.requests
        self.known_runs: list[ToolRun] | None = None  # None: the tools ran out of the gateway's sight
        self.feedback = Feedback()  # how results are wrapped
        self.is_over_mcp = False

    def own_words(self, request: Request) -> tuple[str, str]:
        """The instructions and the input in this request, as against what a framework put around them."""
        return request.prompt.text_of("system") if request.prompt else "", self.conversation.opening


class TrialCase(Case):
    """A trial is one conversation, however many agents take part in it."""

    def __init__(self, trial: Trial, capture: Capture, legs: list[Result]) -> None:
        exchanges = [
            replace(each, reply=interpret(each.reply, trial)) if each.real and each.reply else each
            for each in capture.exchanges
        ]
        super().__init__(Conversation(list(read_requests(exchanges))))
        self.trial = trial
        self.job = trial.job()
        self.known_runs = self.tool_runs = capture.tool_runs
        self.feedback = trial.declaration.feedback
        # What a conversation's other turns said, from which an answer may take a number.
        self.background = [turn.input for turn in trial.task.item.turns]
        self.background += [run.result for run in capture.tool_runs if self.background]
        self.is_over_mcp = trial.is_over_mcp
        calls = [each for each in capture.mcp_exchanges if each.kind == "fault"]
        self.awaits_mcp = bool(calls and exchanges) and calls[-1].started > exchanges[-1].started
        self.is_real = any(exchange.real for exchange in capture.exchanges)
        self.llm_calls = sum(exchange.answered for exchange in capture.exchanges)
        self.contacts = sorted({host for leg in legs for host in leg.contacts})
        self.pauses = [leg for leg in legs if leg.status == "paused"]

    def by_turn(self) -> list["TrialCase"]:
        """Each turn as a trial of its own. So what a user says next is never taken for a tool's feedback."""
        turns = [self._as_turn(task) for task in self.trial.task.turns]
        runs_after = defaultdict(list)
        for run in self.tool_runs:
            runs_after[run.after].append(run)
        for number, request in enumerate(self.requests, 1):
            own = turns[request.exchange.turn]
            own.requests.append(request)
            own.llm_calls += request.exchange.answered
            for run in runs_after[number]:
                turns[run.turn].tool_runs.append(replace(run, after=len(turns[run.turn].requests)))
        for pause in self.pauses:
            turns[pause.turn].pauses.append(pause)
        return turns

    def _as_turn(self, task: Task) -> "TrialCase":
        case = copy.copy(self)
        case.trial = dataclasses.replace(self.trial, task=task)
        case.job = dataclasses.replace(self.job, input=task.item.input)
        case.requests, case.tool_runs, case.pauses, case.llm_calls = [], [], [], 0
        case.conversation, case.known_runs = Conversation(case.requests), case.tool_runs
        return case

    def job_of(self, request: Request) -> Job:
        """The instructions and tools that this request should carry."""
        role = request.exchange.role
        return self.job.as_role(self.job.role(role)) if role else self.job

    def own_words(self, request: Request) -> tuple[str, str]:
        job = self.job_of(request)
        return job.instructions, job.input

    def has_input(self, request: Request) -> bool:
        messages = request.prompt.messages if request.prompt else []
        return holds("\n".join(message.text for message in messages), self.job.input)

    @property
    def final_reply(self) -> Reply | None:
        """The model's answer, if its last turn was one."""
        steps = self.conversation.steps
        return steps[-1].request.reply if steps and steps[-1].is_answer else None

    @property
    def met_a_fault(self) -> bool:
        """Whether anything had gone wrong that a framework might rightly raise for."""
        exchanges = [request.exchange for request in self.requests]
        replies = [exchange.reply for exchange in exchanges if exchange.reply]
        return (
            any(exchange.kind in ("fault", "capped") for exchange in exchanges)
            or any(reply.fault or _is_odd(reply) or not (reply.text or reply.calls) for reply in replies)
            or any(call.fault for reply in replies for call in reply.calls)
            or any(run.raised for run in self.tool_runs)
            or self.llm_calls >= self.trial.task.max_calls
        )


def _is_odd(reply: Reply) -> bool:
    ids = [call.id for call in reply.calls]
    return bool(reply.quirks) or len(set(ids)) < len(ids)
