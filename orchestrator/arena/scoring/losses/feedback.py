"""Did the model hear what became of each call that it made?

A call's feedback is the message with its id, and any non-assistant text without an id that was added
since the request that the call answered. Results are matched there by whole lines, never in the whole
request: the question may hold the "42" that was dropped, and "117 units" holds "17 units".
"""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice

from arena.frameworks import Feedback
from arena.scoring.case import Case
from arena.scoring.losses import mcp_results
from arena.scoring.losses.last_calls import is_an_answer, is_repeated, why_it_may_be_the_end
from arena.transcript.conversation import Step
from arena.transcript.requests import Request
from arena.util.text import excerpt
from arena_gateway.capture import ToolRun
from arena_gateway.conversation import Call, Prompt, Reply
from arena_gateway.cpu_limit import bounded
from arena_gateway.tools.values import has_values

Lines = list[str]
_NOTICE = re.compile(r"truncated|shortened|omitted|too l(?:ong|arge)|exceeds (?:the )?max", re.IGNORECASE)


@dataclass
class Audit:
    losses: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # what may be a loss, for all that the wire shows
    altered_results: list[str] = field(default_factory=list)
    unheard: list[Call] = field(default_factory=list)  # the calls behind the losses
    notes: list[str] = field(default_factory=list)
    accepted_faulty_call: bool = False

    def extend(self, other: "Audit") -> None:
        """Takes what the score shows of a later turn's."""
        self.altered_results += other.altered_results
        self.notes += other.notes
        self.accepted_faulty_call |= other.accepted_faulty_call


def audit(case: Case) -> Audit:
    found = Audit()
    for step in case.conversation.steps:
        if calls := [call for call in step.request.reply.calls if not call.delegate]:
            heard = [_Heard(step.request, later, case.feedback, case.is_over_mcp) for later in step.later]
            if case.known_runs is None:
                _audit_unseen_runs(step, heard, case, found)
                continue
            after = range(step.position + 1, step.position + len(step.later) + 2)
            if heard and step.later[-1].exchange.kind == "turn":
                after = after[:-1]
            _audit_step(calls, [run for run in case.known_runs if run.after in after], heard, found)
    return found


def _audit_unseen_runs(step: Step, heard: list["_Heard"], case: Case, found: Audit) -> None:
    """The wire shows whether anything came back for a call, and not whether that was its true result."""
    for call in step.request.reply.calls:
        if not step.later and is_an_answer(call, step.request):
            continue
        if not any(request.reports(call) for request in heard):
            doubt = None if step.later else why_it_may_be_the_end(call, step.request, case.following)
            found.unheard += [] if doubt else [call]
            (found.doubts if doubt else found.losses).append(
                doubt or f"the model was not told what became of its call to {call.name}"
            )
        elif not any(is_repeated(call, later) for later in step.later):
            found.doubts.append(
                f"the call to {call.name} left the history, and the next message may not be about it"
            )


def _audit_step(calls: list[Call], runs: list[ToolRun], heard: list["_Heard"], found: Audit) -> None:
    succeeded = set()
    for run, index in _pair(calls, runs):
        call = None if index is None else calls[index]
        if call and call.fault:
            found.accepted_faulty_call = True
            found.notes.append(f"accepted: {run.name} ran, although {call.fault}")
        if run.raised:
            continue
        succeeded.add(index)
        if run.mcp and call:
            lacks = [mcp_results.what_is_lost(run.mcp, each.said(call), each.has_media) for each in heard]
            if all(lacks):
                found.losses.append(f"of the result of {run.name}, {next(iter(lacks), 'all was lost')}")
                found.unheard.append(call)
            continue
        holders = [each for each in heard if not each.is_side and each.take(call, run.result)]
        # Like results may each have a side request of their own, so one run uses up only one.
        holders += islice((each for each in heard if each.is_side and each.take(call, run.result)), 1)
        if not holders and call and any(each.is_told_of_a_cut(call, run.result) for each in heard):
            found.notes.append(
                f"shortened: the model was told that it has only a part of {run.name}'s result"
            )
        elif not holders:
            loss = f"the result of {run.name}, {excerpt(run.result)}, did not reach the model whole"
            found.losses.append(loss)
            found.unheard += [call] if call else []
            if (
                call
                and not call.fault
                and len(calls) == 1
                and any(request.reports(call) for request in heard)
            ):
                found.altered_results.append(loss)
        elif all(request.is_side for request in holders):
            found.notes.append(f"summarised: the result of {run.name} was only in a side request")
    for index, call in enumerate(calls):
        if index not in succeeded and not any(request.reports(call) for request in heard):
            found.unheard.append(call)
            why = f" ({call.fault})" if call.fault else ""
            found.losses.append(f"the model was not told that its call to {call.name} came to nothing{why}")


def _pair(calls: list[Call], runs: list[ToolRun]) -> list[tuple[ToolRun, int | None]]:
    """Each run with the index of the call that it most likely came from."""
    likeness = [[_likeness(call, run) for call in calls] for run in runs]
    candidates = [(r, c) for r in range(len(runs)) for c in range(len(calls)) if likeness[r][c]]
    paired: dict[int, int] = {}
    for r, c in sorted(candidates, key=lambda pair: -likeness[pair[0]][pair[1]]):
        if r not in paired and c not in paired.values():
            paired[r] = c
    return [(run, paired.get(r)) for r, run in enumerate(runs)]


def _likeness(call: Call, run: ToolRun) -> int:
    if call.name != run.name:
        return 0
    if call.fault:
        return 2
    arguments = json.loads(call.arguments)
    return 3 + len(arguments) if has_values(run.arguments, arguments) else 1


class _Heard:
    """The feedback that one later request holds on one step."""

    def __init__(self, asked: Request, later: Request, form: Feedback, is_wrapped: bool) -> None:
        self.is_side = later.exchange.kind == "side"
        self.has_media = _media_in(later) > _media_in(asked)
        self._form = form
        self._is_wrapped = is_wrapped  # as by an MCP client, which may send its own object's JSON or repr
        self._given_ids = [call.id for call in (asked.exchange.reply or Reply()).calls]
        self._without_id: Lines = []
        self._by_id: defaultdict[str | None, list[Lines]] = defaultdict(list)
        if asked.prompt and later.prompt:
            self._without_id = self._unwrap(_added_text(asked.prompt, later.prompt))
            # Scripts and providers may reuse an id, so earlier messages with it do not count.
            earlier = Counter((message.call_id, message.text) for message in asked.prompt.messages)
            for message in later.prompt.messages:
                earlier[message.call_id, message.text] -= 1
                if message.call_id is not None and earlier[message.call_id, message.text] < 0:
                    self._by_id[message.call_id].append(self._unwrap(self._from_json(message.text)))

    def take(self, call: Call | None, result: str) -> bool:
        """Finds the result and removes it, so that it counts once, and not as the report of an error."""
        by_id = self._messages_for(call)
        wanted = self._unwrap(result)
        escaped = [[json.dumps(result, ensure_ascii=only_ascii)] for only_ascii in (True, False)]
        for lines in [*by_id, self._without_id]:
            for form in [wanted, *escaped]:
                for start in range(len(lines) - len(form) + 1):
                    if _is_same(lines[start : start + len(form)], form):
                        del lines[start : start + len(form)]
                        return True
        for lines in [*by_id, self._without_id] if self._is_wrapped else []:
            if (rest := mcp_results.without(result, "\n".join(lines))) is not None:
                lines[:] = [rest]
                return True
        return False

    def said(self, call: Call) -> str:
        return "\n".join(line for lines in [*self._messages_for(call), self._without_id] for line in lines)

    def reports(self, call: Call) -> bool:
        return bool(self.said(call).strip())

    def is_told_of_a_cut(self, call: Call, result: str) -> bool:
        """Whether the framework's own words, in place of the whole result, say that it was too long."""
        return any(notice not in result for notice in _NOTICE.findall(self.said(call)))

    def _messages_for(self, call: Call | None) -> list[Lines]:
        """A framework may give calls ids of its own, such as where the model's are empty."""
        renamed = [lines for id, each in self._by_id.items() if id not in self._given_ids for lines in each]
        if call is None:
            return [lines for each in self._by_id.values() for lines in each]
        return self._by_id[call.id] + renamed

    def _from_json(self, text: str) -> str:
        if self._form.result_key is None:
            return text
        try:
            result = json.loads(text)[self._form.result_key]
        except (ValueError, LookupError, TypeError):
            return text
        return result if isinstance(result, str) else json.dumps(result)

    def _unwrap(self, text: str) -> Lines:
        text = text.strip()
        for pattern in self._form.wrapping:
            with bounded(f"the wrapping {excerpt(pattern)}"):
                text = re.sub(f"(?:{pattern})\n?", "", text, flags=re.MULTILINE)
        return text.strip().split("\n") if text.strip() else []


def _media_in(request: Request) -> int:
    return sum(message.has_media for message in request.prompt.messages) if request.prompt else 0


def _is_same(lines: Lines, wanted: Lines) -> bool:
    return "\n".join(lines).strip() == "\n".join(wanted)


def _added_text(before: Prompt, after: Prompt) -> str:
    """By lines and not by messages, since some frameworks merge new text into an old message."""
    old = Counter(_lines_without_id(before))
    added = []
    for line in _lines_without_id(after):
        old[line] -= 1
        if old[line] < 0:
            added.append(line)
    return "\n".join(added)


def _lines_without_id(prompt: Prompt) -> Lines:
    messages = (m for m in prompt.messages if m.role != "assistant" and m.call_id is None)
    return [line for message in messages for line in message.text.split("\n")]
