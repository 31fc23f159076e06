"""The command line that the programs share: runs the scenarios against the stand-in, and prints the facts."""

import argparse
import asyncio
import contextlib
import inspect
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import mcp_server
from conversations import CONVERSATIONS
from over_mcp import MCP
from provider import Json, Provider
from scenarios import ONE_TASK, Case, Facts, Scenario, Unclear, result_of
from user import User, frameworks_error

PROGRAM = Path(sys.argv[0]).resolve()
# In the working folder, which is new for each case, and which an approval's two processes share.
TOOL_RUNS, OUTCOME = Path("tool-runs.jsonl"), Path("outcome.json")
PAUSED = 75  # the exit status of a process that ends at a pause
# The cancel comes last, so that nothing which it leaves running can reach another case.
SCENARIOS = ONE_TASK | {"mcp": MCP} | CONVERSATIONS

Step = Callable[[Case], Any]
Chat = Callable[[Case, User], Any]


class Result(NamedTuple):
    returned: str | None
    flag: str | None = None


def ran(tool: str, **arguments: Any) -> str:
    """The body of every tool: notes the run, and gives its result."""
    note_run(tool, arguments)
    if user := User.present:
        user.see_an_effect()
    return result_of(tool, arguments)


def note_run(tool: str, arguments: Json) -> None:
    with TOOL_RUNS.open("a", encoding="utf-8") as file:
        print(json.dumps({"tool": tool, "arguments": arguments}, default=repr), file=file)


def tool_runs() -> list[Json]:
    return [json.loads(line) for line in TOOL_RUNS.read_text("utf-8").splitlines()]


def end_process() -> NoReturn:
    """Ends at once, as a kill would, so that nothing is saved on the way out."""
    os._exit(PAUSED)


@dataclass
class Program:
    """Each step takes a case, and may be async. All but `chat` and `pause` return a Result."""

    run: Step
    chat: Chat  # holds one conversation with the user
    over_mcp: Callable[[Case, str], Any]  # a run with the tools of the server at that URL
    approval: tuple[Step, Step] | str  # the steps that pause and approve, or why there are none
    streams_as_shipped: bool = False
    other_protocols: dict[str, Chat] = field(default_factory=dict)  # for `tokens` and `support` alone

    def main(self) -> None:
        scenarios = dict(SCENARIOS)
        if self.streams_as_shipped:
            del scenarios["cut-call-streamed"]
        self.other_chats: dict[str, Chat] = {}
        for protocol, chat in self.other_protocols.items():
            for usual in ("tokens", "support"):
                name, scenario = f"{usual}-{protocol}", SCENARIOS[usual]
                scenarios[name] = Scenario({name: scenario.cases[usual]}, scenario.word)
                self.other_chats[name] = chat
        # A case's name stands for its scenario, whose word needs all of its cases.
        names = {case: name for name, scenario in scenarios.items() for case in (name, *scenario.cases)}

        parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
        parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(scenarios))
        parser.add_argument("--json", action="store_true", help="print all the facts, with the requests")
        parser.add_argument("--step", type=int, nargs=2, help=argparse.SUPPRESS)  # its index, and the port
        options = parser.parse_args()
        if unknown := [name for name in options.scenarios if name not in names]:
            parser.error(f"no scenario is named {unknown[0]}. Choose from: {', '.join(scenarios)}")
        chosen = {names[name] for name in options.scenarios or scenarios}

        self.loop = asyncio.new_event_loop()  # one for all cases, since frameworks keep their clients
        if options.step:
            self.take_step(*options.step)
            return
        self.provider = Provider()
        point_clients_at(self.provider.server_port)
        # Some frameworks print or log to standard output, which is kept for the report.
        output = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)
        report = {}
        for name in (name for name in scenarios if name in chosen):
            report[name] = self.play(name, scenarios[name])
            if not options.json:
                print(*describe(name, report[name]), sep="\n", file=output, flush=True)
        if options.json:
            print(json.dumps(report, indent=2), file=output, flush=True)
        sys.exit(0 if all(each["word"] for each in report.values()) else 1)

    def play(self, name: str, scenario: Scenario) -> Json:
        if name == "approval" and isinstance(self.approval, str):
            return {"word": "no", "reason": self.approval, "cases": {}}
        cases = {each: self.observe(each, case) for each, case in scenario.cases.items()}
        try:
            word, reason = scenario.word(*cases.values()), None
        except Unclear as error:
            word, reason = None, str(error)
        return {"word": word, "reason": reason, "cases": {each: asdict(cases[each]) for each in cases}}

    def observe(self, name: str, case: Case) -> Facts:
        self.provider.play(case.model)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            TOOL_RUNS.touch()
            if name == "approval":
                facts = self.pause_and_approve()
            elif case.later or name in self.other_chats:
                facts = self.converse(self.other_chats.get(name, self.chat), case)
            elif case.over_mcp:
                facts = self.attempt(lambda case: self.over_mcp(case, self.mcp_url), case)
            else:
                facts = self.attempt(self.run, case)
            facts.ran, facts.requests = tool_runs(), self.provider.requests
        if self.provider.faults:
            sys.exit(f"The stand-in could not answer in {name}: {self.provider.faults[0]}")
        return facts

    @cached_property
    def mcp_url(self) -> str:
        return mcp_server.serve(note_run)

    def finish(self, result: Any) -> Any:
        return self.loop.run_until_complete(result) if inspect.isawaitable(result) else result

    def attempt(self, step: Step, case: Case) -> Facts:
        try:
            returned, flag = self.finish(step(case))
        except Exception as error:
            return Facts(raised=frameworks_error(error))
        return Facts(returned=returned, flag=flag)

    def converse(self, chat: Chat, case: Case) -> Facts:
        with User(case, self.provider) as user:
            self.finish(chat(case, user))
        last = user.endings[-1]
        return Facts(returned=last.returned, raised=last.raised, turns=user.endings)

    def pause_and_approve(self) -> Facts:
        def in_new_process(step: int) -> int:
            command = [sys.executable, str(PROGRAM), "--step", str(step), str(self.provider.server_port)]
            # Its home folder goes inside this case's folder, since a process that is ended cannot remove it.
            variables = os.environ | {"TMPDIR": str(Path.cwd())}
            return subprocess.run(command, env=variables).returncode

        before = None
        if (status := in_new_process(0)) == PAUSED:
            before, status = tool_runs(), in_new_process(1)
        if status:
            return Facts(raised=f"the process ended with status {status}", ran_before_approval=before)
        return Facts(**json.loads(OUTCOME.read_text("utf-8")) | {"ran_before_approval": before})

    def take_step(self, index: int, port: int) -> None:
        assert not isinstance(self.approval, str)
        point_clients_at(port)
        facts = self.attempt(self.approval[index], SCENARIOS["approval"].cases["approval"])
        OUTCOME.write_text(json.dumps(asdict(facts)), "utf-8")


def point_clients_at(port: int) -> None:
    url = f"http://127.0.0.1:{port}"
    os.environ.update(OPENAI_BASE_URL=f"{url}/v1", OPENAI_API_BASE=f"{url}/v1", ANTHROPIC_BASE_URL=url)


def describe(name: str, outcome: Json) -> Iterator[str]:
    reason = f" ({outcome['reason']})" if outcome["reason"] else ""
    yield f"{name}: {outcome['word'] or 'unclear'}{reason}"
    for case, facts in outcome["cases"].items():
        runs = [
            f"{run['tool']}({', '.join(f'{key}={value!r}' for key, value in run['arguments'].items())})"
            for run in facts["ran"]
        ]
        ending = f"raised {facts['raised'][:160]!r}" if facts["raised"] else f"returned {facts['returned']!r}"
        flag = f" with {facts['flag']}" if facts["flag"] else ""
        count = len(facts["requests"])
        requests = "1 request" if count == 1 else f"{count} requests"
        turns = f" in {len(facts['turns'])} turns" if len(facts["turns"]) > 1 else ""
        tools = f"{len(runs)} calls" if len(runs) > 3 else ", ".join(runs) or "nothing"
        yield f"    {case}: {requests}{turns}; ran {tools}; {ending}{flag}"
