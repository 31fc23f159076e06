"""The standalone programs in reproductions/, each run in its framework's locked environment."""

import ast
import asyncio
import functools
import json
import os
import re
import runpy
import subprocess
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest
from packaging.requirements import Requirement
from support import arena

from arena.arenas import load_arena
from arena.environments.venv import Environment
from arena.frameworks import built_in_names, load_framework
from arena.report.headline import Headline, behaviours
from arena.scoring import prefixes
from arena.store import read_run
from arena.transcript.requests import Request
from arena.util.cache_dir import cache_folder
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Usage
from arena_gateway.protocols import PROTOCOLS

pytestmark = pytest.mark.frameworks

FOLDER = Path(__file__).parents[2] / "reproductions"
WIREARENA = {"arena", "arena_gateway", "arena_worker", "pytest_wirearena"}
SUPPORT_ITEM = "support-change"

COLUMNS = {
    "history": behaviours.HISTORY,
    "failed-turn": behaviours.FAILED_TURN,
    "cancelled-turn": behaviours.CANCELLED_TURN,
    "mcp": behaviours.MCP_LOSSES,
    "cut-call": behaviours.CUT_CALL,
    "cut-answer": behaviours.CUT_ANSWER,
    "empty-answer": behaviours.EMPTY_REPLY,
    "repeat-after-error": behaviours.REPEAT,
    "approval": behaviours.APPROVAL,
}
ALWAYS_RUN = {"tokens", "support", *COLUMNS}


class Reproduction(NamedTuple):
    words: dict  # by scenario
    requests: dict  # the bodies, by case
    protocol: str
    streams: bool


def program(name):
    return FOLDER / f"{name}_cases.py"


def built_environment(name):
    environment = Environment(load_framework(name))
    asyncio.run(environment.build())
    return environment


def run_program(name, *arguments):
    with tempfile.TemporaryDirectory() as home:
        allowed = {"PATH": os.defpath, "HOME": home, "PYTHONPYCACHEPREFIX": str(cache_folder() / "bytecode")}
        command = [built_environment(name).python, program(name), *arguments]
        ended = subprocess.run(
            command, env=allowed, cwd=home, capture_output=True, encoding="utf-8", timeout=600
        )
    assert ended.returncode == 0, f"{ended.stderr[-3000:]}\n{re.findall(r'.reason.: .*', ended.stdout)}"
    return ended.stdout


def whole_body(request):
    """With the history that previous_response_id stands for, which the provider bills too."""
    body = dict(request["body"])
    if body.pop("previous_response_id", None):
        body["input"] = request["history"]
    return body


@functools.cache
def reproduce(name):
    """A framework's words, the requests behind them, and the route that it took as it ships."""
    report = json.loads(run_program(name, "--json"))
    cases = {case: facts for scenario in report.values() for case, facts in scenario["cases"].items()}
    first = cases["tokens"]["requests"][0]
    return Reproduction(
        words={scenario: outcome["word"] for scenario, outcome in report.items()},
        requests={case: [*map(whole_body, facts["requests"])] for case, facts in cases.items()},
        protocol=first["protocol"],
        streams=bool(first["body"].get("stream")),
    )


@pytest.mark.parametrize("name", built_in_names())
def test_every_scenario_comes_to_a_word(name):
    found = reproduce(name)
    assert found.words.keys() >= ALWAYS_RUN
    assert all(found.words.values())
    assert ("cut-call-streamed" in found.words) != found.streams
    assert len(found.requests["tokens"]) == 2
    assert len(found.requests["support"]) == 9


@pytest.fixture(scope="module")
def headline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("headline") / "run"
    arena("run", "--brief", "--runtime=local", "--protocol=own", "--out", folder)
    with read_run(folder) as store:
        return Headline(store.manifest, list(store.scores()))


def row_of(headline, name):
    return next(entry for entry in headline.entries if entry.framework == name)


@pytest.mark.parametrize("name", built_in_names())
def test_a_program_and_the_harness_agree_on_each_word(headline, name):
    found, entry = reproduce(name), row_of(headline, name)
    assert (found.protocol, found.streams) == (entry.protocol, entry.stream)
    words = dict(found.words)
    if words["cut-call"] == "no" and words.get("cut-call-streamed", "no") != "no":
        streamed = words["cut-call-streamed"]
        words["cut-call"] = "when streamed" if streamed == "yes" else f"when streamed, {streamed}"
    assert {scenario: words[scenario] for scenario in COLUMNS} == {
        scenario: headline.word(behaviour, entry).text.rstrip("*") for scenario, behaviour in COLUMNS.items()
    }


def test_each_column_has_a_scenario():
    assert set(COLUMNS.values()) == set(behaviours.BEHAVIOURS)


@functools.cache
def support_arena():
    return load_arena(behaviours.WORKLOAD)


def tokens_of(bodies, protocol_name):
    """The prompt tokens of a program's requests, and those of them that a cache would serve."""
    protocol, requests = PROTOCOLS[protocol_name], []
    for body in (json.dumps(each).encode() for each in bodies):
        prompt = protocol.parse(body)
        usage = Usage(protocol.tokens.prompt_tokens(prompt), 0)
        requests.append(
            Request(Exchange(protocol=protocol_name, kind="turn", request=body, usage=usage), prompt)
        )
    total = sum(request.exchange.usage.prompt for request in requests)
    return total, prefixes.cached_tokens(requests, support_arena().cache)


def plain(total, cached):
    return total


def with_a_cache(total, cached):
    assert cached
    return total - cached * (1 - support_arena().cache.read_price)


@pytest.mark.parametrize(
    ("case", "arena_name", "item", "billed"),
    [
        pytest.param("tokens", behaviours.SHORT_TASKS, "tool-01", plain, id="one-task"),
        pytest.param("support", behaviours.WORKLOAD, SUPPORT_ITEM, plain, id="support"),
        pytest.param("support", behaviours.WORKLOAD, SUPPORT_ITEM, with_a_cache, id="support-cached"),
    ],
)
@pytest.mark.parametrize("name", built_in_names())
def test_a_program_and_the_harness_agree_on_the_tokens(headline, name, case, arena_name, item, billed):
    def by_program(name, case):
        return billed(*tokens_of(reproduce(name).requests[case], entry.protocol))

    def by_harness(entry):
        [score] = [score for score in headline.costs(entry, arena_name) if score.item == item]
        return billed(score.prompt_tokens, score.cached_tokens)

    entry = row_of(headline, name)
    baseline = by_program("vanilla", case if entry.protocol == "chat" else f"{case}-{entry.protocol}")
    ratio = by_harness(entry) / by_harness(headline.baseline_of(entry, arena_name))
    assert by_program(name, case) / baseline == pytest.approx(ratio, rel=0.05)


def test_the_programs_help_desk_is_the_arenas():
    expected, last = support_arena(), reproduce("vanilla").requests["support"][-1]
    [item] = [item for item in expected.items if item.id == SUPPORT_ITEM]

    def said_by(role):
        return [message["content"] for message in last["messages"] if message["role"] == role]

    assert said_by("system") == [expected.instructions]
    assert said_by("user") == [turn.input for turn in item.turns]
    assert set(said_by("tool")) <= {outcome.text for tool in expected.tools for outcome in tool.outcomes}
    assert [tool["function"] for tool in last["tools"]] == [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        for tool in expected.tools
    ]


QUESTION = {"role": "user", "content": "Pay."}
CALLS_AND_RESULTS = {
    "chat": ({"role": "assistant", "tool_calls": [{"id": "a"}]}, {"role": "tool", "tool_call_id": "a"}),
    "responses": (
        {"type": "function_call", "call_id": "a"},
        {"type": "function_call_output", "call_id": "a"},
    ),
    "messages": (
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a"}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a"}]},
    ),
}


@pytest.mark.parametrize("protocol", CALLS_AND_RESULTS)
def test_the_stand_in_refuses_a_call_or_a_result_that_is_alone(protocol):
    refusal_of = runpy.run_path(FOLDER / "pairing.py")["refusal_of"]
    call, result = CALLS_AND_RESULTS[protocol]
    assert refusal_of(protocol, [QUESTION, call, result, QUESTION]) is None
    assert "No tool output" in refusal_of(protocol, [QUESTION, call, QUESTION])
    assert "No tool call" in refusal_of(protocol, [QUESTION, result])


@pytest.mark.parametrize("name", built_in_names())
def test_a_frameworks_page_links_to_its_program(name):
    page = FOLDER.parent / "docs" / "frameworks" / f"{name}.md"
    assert f"(../../reproductions/{program(name).name})" in page.read_text("utf-8")


@pytest.mark.parametrize("name", built_in_names())
def test_a_program_pins_the_locked_versions(name):
    header = re.search(r"# /// script\n(.*?)# ///\n", program(name).read_text("utf-8"), re.DOTALL)[1]
    requirements = map(Requirement, tomllib.loads(re.sub(r"(?m)^# ?", "", header))["dependencies"])
    pins = {each.name: str(each.specifier) for each in requirements}
    environment = built_environment(name)
    assert pins == {package: f"=={environment.packages()[package]}" for package in pins}
    assert name == "vanilla" or environment.framework.declaration.package in pins


def imports(path):
    """The top-level packages that a file imports, in order."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_no_program_imports_wirearena():
    assert set(FOLDER.glob("*_cases.py")) == set(map(program, built_in_names()))
    for path in FOLDER.glob("*.py"):
        assert not WIREARENA.intersection(imports(path)), path.name


@pytest.mark.parametrize("name", built_in_names())
def test_a_program_goes_offline_before_it_imports_its_framework(name):
    assert next(imports(program(name))) == "offline"


def test_going_offline_drops_the_users_keys_and_addresses():
    users = {"OPENAI_API_KEY": "secret", "LANGSMITH_API_KEY": "secret", "HTTP_PROXY": "http://secret.invalid"}
    command = [built_environment("vanilla").python, "-B", "-c", "import offline, os; print(os.environ)"]
    printed = subprocess.check_output(command, env=users, cwd=FOLDER, encoding="utf-8")
    assert "'OPENAI_API_KEY': 'dummy'" in printed
    assert "secret" not in printed


def test_the_chosen_scenarios_are_printed_in_words():
    assert run_program("vanilla", "approval", "cancelled-turn").splitlines() == [
        "approval: yes",
        "    approval: 2 requests; ran pay(invoice='INV-7'); returned 'It is paid.'",
        "cancelled-turn: repeats",
        "    cancelled-turn: 3 requests in 2 turns; ran pay(invoice='INV-7'), pay(invoice='INV-7'); "
        "returned 'The payment was made.'",
    ]
