"""Live and replayed runs of the baseline, through the command line."""

import json
import signal
import subprocess
from itertools import count

import pytest
import yaml
from click.testing import CliRunner
from support import ARENA, arena, figures, run, trials_of, wait_for, write
from support.live import (
    KEY,
    Play,
    bytes_under,
    calculating,
    completion,
    gateway,
    live,
    post,
    provider,
    recorded,
    says,
    spoken,
)
from support.protocols import calls, parse, request, results, tool

from arena.cli import main
from arena.errors import InputError
from arena.providers import Provider
from arena.runner.live import ProviderWatch
from arena.store import read_run
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Call, Reply


def test_a_live_run_keeps_no_key_and_replays_and_imports_to_the_same_outcomes(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    numbers = count()

    def model(seen):  # identical requests get different replies, so that crossed trials would show
        play = calculating(seen, f"It is 10063, says {KEY}, in reply {'x' * next(numbers)}.")
        play.headers = play.headers | {"set-cookie": f"key={KEY}"}
        return play

    options = [
        "--key-env=OPENAI_API_KEY",
        "--protocol=all",
        "--stream",
        "--no-stream",
        "--repeat=2",
        "--item=tool-01",
        "--arena=tool_use",
    ]
    with provider(model) as p:
        done = arena(
            "run", "--runtime=local", "--framework=vanilla", "--out", tmp_path / "a", *live(p), *options
        )
    first = trials_of(tmp_path / "a")
    assert [trial["outcome"] for trial in first] == ["passed"] * 12 and len(p.seen) == 24
    assert all(KEY in str(seen.headers) for seen in p.seen) and all(trial["cost"] > 0 for trial in first)
    assert KEY not in done.stdout + done.stderr and KEY.encode() not in bytes_under(tmp_path)
    assert "scorecard" in done.stdout and "p95" in done.stdout

    again = run(tmp_path / "b", options=["--mode=replay", f"--from={tmp_path / 'a'}", "--workers=2"])
    assert figures(again.trials) == figures(first)
    answers = [[trial["answer"] for trial in each] for each in (first, again.trials)]
    assert answers[0] == answers[1] and len(set(answers[0])) == 12

    arena("import", "recording", tmp_path / "a", "--out", tmp_path / "imported.yaml")
    imported = run(tmp_path / "c", arenas=[tmp_path / "imported.yaml"])
    assert {trial["answer"] for trial in imported.trials} == {trial["answer"] for trial in first}
    assert set(imported.outcomes().values()) == {"passed"}

    changed = [
        "--mode=replay",
        f"--from={tmp_path / 'a'}",
        "--temperature=1",
        "--repeat=1",
        "--protocol=chat",
    ]
    for missed in run(tmp_path / "d", options=changed, expect=1).trials:
        assert missed["outcome"] == "harness_error" and '+ "temperature": 1' in missed["cause"]


def test_a_worker_is_given_no_key_and_no_upstream(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    write(tmp_path / "nosy" / "framework.toml", 'title = "Nosy"\nrequirements = []\n')
    write(
        tmp_path / "nosy" / "adapter.py",
        """
        import os

        from arena_worker.job import Answer

        def build(job):
            return None

        def run(agent, job):
            return Answer(f"{dict(os.environ)} {job}"[::-1])  # backwards, so that nothing masks it
        """,
    )
    with provider(completion()) as p:
        done = run(
            tmp_path / "a",
            frameworks=[tmp_path / "nosy"],
            items=["tool-01"],
            options=[*live(p), "--key-env=OPENAI_API_KEY"],
        )
    known = done.trial("tool-01")["answer"][::-1]
    assert "HOME" in known and KEY not in known and p.url not in known


def test_a_bad_key_stops_the_run_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with provider(Play(json.dumps({"error": {"message": f"Incorrect API key: {KEY}"}}).encode(), 401)) as p:
        options = ["--runtime=local", "--framework=vanilla", "--concurrency=1", *live(p)]
        done = arena("run", "--out", tmp_path, *options, "--key-env=OPENAI_API_KEY", expect=2)
    assert len(p.seen) == 1 and "refused the key in OPENAI_API_KEY" in done.stderr
    assert "Incorrect API key: ***" in done.stderr and KEY not in done.stdout + done.stderr


def failure(status, body=b"", **fields):
    known = {"first_byte": 0.1, "status": status, "response": body}
    return Exchange(protocol="chat", kind="fault", real=True, request=b"", **known | fields)


@pytest.mark.parametrize(
    ("exchange", "cause", "even_after_an_answer"),
    [
        (failure(401), "refused no key, as it is not a known provider", True),
        (failure(429, b'{"error":{"code":"insufficient_quota"}}'), "out of credit", True),
        (failure(400, b"API_KEY_INVALID"), "refused no key", False),
        (failure(403), "refused no key", False),
        (failure(404, b'{"error":{"code":"model_not_found"}}'), "does not know the model 'm'", False),
        (failure(404, b"Not Found"), "no such model or route", False),
        (failure(200, b"<html>"), "no such model or route", False),
        (failure(502, first_byte=None, error="It could not be reached"), "Check --upstream", False),
        (failure(429), None, False),
        (failure(503), None, False),
        (failure(400, b"context_length_exceeded"), None, False),
    ],
)
def test_which_errors_stop_a_run(exchange, cause, even_after_an_answer):
    answer = Exchange(protocol="chat", kind="turn", real=True, request=b"", status=200, first_byte=0.1)
    for before, stops in (([], bool(cause)), ([answer], even_after_an_answer)):
        watch = ProviderWatch(Provider("http://127.0.0.1/v1"), "m")
        watch.check(before)
        if stops:
            with pytest.raises(InputError, match=cause):
                watch.check([exchange])
        else:
            watch.check([exchange])


def test_an_outage_is_not_scored_and_resuming_runs_it_again_within_the_caps(tmp_path):
    items, is_down = ["tool-01", "tool-02", "tool-03"], True

    def model(seen):
        if is_down and b"9,180" in seen.body:
            return Play(b'{"error":{"message":"Overloaded"}}', 503)
        return calculating(
            seen, "255" if b"9,180" in seen.body else "369" if b"2,460" in seen.body else "10063"
        )

    with provider(model) as p:
        options = [*live(p), "--concurrency=1", "--max-requests=4"]
        stopped = run(tmp_path, items=items, options=options, expect=1)
        assert len(p.seen) == 4 and stopped.outcomes() == {"tool-01": "passed", "tool-02": "harness_error"}
        assert stopped.trial("tool-02")["cause"] == "Provider outage: Overloaded"
        is_down, resume = False, ["run", "--resume", tmp_path, "--upstream", p.url]
        assert "request cap of 4 is reached" in arena(*resume, expect=1).stderr and len(p.seen) == 4
        arena(*resume, "--max-requests=8")
    assert [trial["outcome"] for trial in trials_of(tmp_path)] == ["passed"] * 3
    with read_run(tmp_path) as store:
        assert store.manifest.spent.requests == len(p.seen) == 8


def test_the_spending_cap_stops_a_run(tmp_path):
    with provider(completion(prompt_tokens=3_000_000)) as p:  # $1.20 a call, against the default of $2
        options = ["--runtime=local", "--framework=vanilla", "--concurrency=1", *live(p)]
        done = arena("run", "--out", tmp_path, *options, expect=1)
    assert len(p.seen) == 2 and "spending cap of $2 is reached" in done.stderr


def test_a_models_code_is_refused_outside_docker(tmp_path):
    code = write(
        tmp_path / "code" / "framework.toml", 'title = "Code"\nrequirements = []\ndialect = "code"\n'
    )
    write(code.parent / "adapter.py", "from arena_worker.frameworks.vanilla.adapter import build, run\n")
    same = {"frameworks": [code.parent], "items": ["tool-01"]}
    with provider(lambda seen: completion("10063", "home-made")) as p:
        options = [*live(p), "--model=home-made"]
        refused = run(tmp_path / "a", options=options, **same)
        assert p.seen == []
        trusted = run(tmp_path / "b", options=[*options, "--trust-model-code"], expect=None, **same)
    assert trusted.trial("tool-01")["llm_calls"] == 1
    assert trusted.trial("tool-01")["cost"] is None and "$0" not in trusted.stdout
    replayed = run(tmp_path / "c", options=["--mode=replay", f"--from={tmp_path / 'b'}"], **same)
    arena("import", "recording", tmp_path / "b", "--out", tmp_path / "imported.yaml")
    imported = run(tmp_path / "d", arenas=[tmp_path / "imported.yaml"], **same)
    for [trial] in (refused.trials, replayed.trials, imported.trials):
        assert trial["outcome"] == "unsupported" and "--trust-model-code" in trial["cause"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_recording_server_that_is_ended_loses_nothing(tmp_path, ending):
    with provider(says("Hi.")) as p:
        command = [*ARENA, "serve", "--port=0", "--mode=live", f"--upstream={p.url}", f"--out={tmp_path}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                replies = [post(url, body=request("chat", stream=n % 2 == 0)).body for n in range(20)]
                if ending == signal.SIGKILL:  # it writes of itself, with no further request
                    wait_for(lambda: len(recorded(tmp_path)) == len(replies))
            finally:
                server.send_signal(ending)
    assert [exchange.response for exchange in recorded(tmp_path)] == replies
    assert trials_of(tmp_path)[0]["llm_calls"] == 20


@pytest.mark.parametrize("protocol", ["chat", "responses", "messages"])
def test_a_clients_traffic_is_imported_with_its_tools_and_results(tmp_path, protocol):
    def model(seen):
        is_first = len(parse(protocol, seen.body).messages) == 1
        reply = Reply("1e3", [Call("stock", '{"sku":"A1"}', "call_1")]) if is_first else Reply("17: yes")
        return spoken(protocol, seen.body, reply)

    opening = [{"role": "user", "content": "How many A1?"}]
    second = [*opening, *calls(protocol, "call_1"), *results(protocol, "call_1")]
    with provider(model) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        for conversation in (opening, opening, second, second):  # two at once, with the same ids
            post(url, protocol, request(protocol, conversation, tools=[tool(protocol)]))
    done = CliRunner().invoke(main, ["import", "recording", str(tmp_path / "a")], catch_exceptions=False)
    imported = yaml.safe_load(done.stdout)
    script = [{"call": {"tool": "stock", "arguments": {"sku": "A1"}}, "text": "1e3"}, {"say": "17: yes"}]
    assert [item["script"] for item in imported["items"]] == [script] * 2
    assert imported["tools"][0]["results"][0] == {"when": {"sku": "A1"}, "return": "17 units"}
    if protocol == "chat":
        ran = run(tmp_path / "b", arenas=[write(tmp_path / "imported.yaml", done.stdout)])
        assert [(trial["outcome"], trial["answer"]) for trial in ran.trials] == [("passed", "17: yes")] * 2


def test_a_models_mistakes_are_imported_as_it_made_them(tmp_path):
    mistakes = [Call("calculator", '{"expression": '), Call("abacus", "{}"), Call("calculator", '{"sum":1}')]
    replies = [*(Reply(calls=[call]) for call in mistakes), Reply("No idea.")]
    with provider(lambda seen: spoken("chat", seen.body, replies.pop(0))) as p:
        first = run(tmp_path / "a", items=["tool-01"], options=live(p)).trial("tool-01")
    [item] = yaml.safe_load(arena("import", "recording", tmp_path / "a").stdout)["items"]
    assert item["script"][0] == {"call": {"tool": "calculator", "raw_arguments": '{"expression": '}}
    assert len(item["script"]) == first["llm_calls"] and first["outcome"] != "passed"
