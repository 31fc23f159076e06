import asyncio
import os
import sys

import pytest
from support import ROOT, arena, run, trials_of, write
from support.live import completion, provider

from arena.environments.venv import Environment
from arena.frameworks import load_framework
from arena.own_agent.in_process import in_background
from arena.own_agent.scripts import load_script
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Session
from arena_gateway.sources.mock import MockSource

SCRIPT = ROOT / "examples" / "script.yaml"
KEY = "sk-canary-0123456789abcdef"
CLIENT = """
    import json, os, sys, urllib.request

    def ask(*messages):
        body = json.dumps({"model": "gpt-4.1-mini", "messages": messages}).encode()
        for _ in range(3):
            try:
                url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
                return json.load(urllib.request.urlopen(url, body, timeout=2))["choices"][0]["message"]
            except Exception as error:
                print(type(error).__name__)

    question = {"role": "user", "content": sys.argv[1]}
    if reply := ask({"role": "system", "content": "It is noon."}, question):
        result = {"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": "17 units"}
        print(ask({"role": "system", "content": "It is one."}, question, reply, result)["content"])
    print(os.environ["OPENAI_API_KEY"])
    sys.exit(int(sys.argv[2]))
    """


def stand_in():
    return in_background(Gateway(default_session=Session(MockSource(load_script(SCRIPT)))))


def wrap(out, *arguments, expect=0, cwd=None, **more):
    variables = {
        "PATH": os.environ["PATH"],
        "HOME": str(out.parent),
        "OPENAI_API_KEY": KEY,
        "DO_NOT_TRACK": "1",
    }
    return arena("wrap", "--out", out, *arguments, expect=expect, env=variables | more, cwd=cwd)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wrap")
    program = ["--", sys.executable, write(folder / "client.py", CLIENT)]
    with stand_in() as url:
        done = wrap(folder / "live", "--mode=live", f"--upstream={url}/v1", *program, "A1?", 7, expect=7)
    return folder / "live", program, done


def test_output_and_status_pass_through_and_the_program_never_sees_the_key(recorded):
    folder, _, done = recorded
    assert done.stdout == "17 are left.\nnot-a-real-key\n"
    assert "as read from the wire" in done.stderr
    assert "a request changes the system prompt" in done.stderr
    assert [(trial["llm_calls"], trial["cost"] > 0) for trial in trials_of(folder)] == [(2, True)]
    assert not any(KEY.encode() in path.read_bytes() for path in folder.iterdir())


def test_faults_are_injected_and_each_retry_still_finds_its_reply(recorded, tmp_path):
    folder, program, _ = recorded
    faults = ["--fault=429", "--fault=cut", "--fault=hang@4", "--fault=500"]
    done = wrap(tmp_path / "run", "--mode=replay", "--from", folder, *faults, *program, "A1?", 0)
    assert done.stdout.split("\n")[:5] == [
        "HTTPError",
        "IncompleteRead",
        "TimeoutError",
        "HTTPError",
        "17 are left.",
    ]
    assert "after injected: cut" in done.stderr
    [trial] = trials_of(tmp_path / "run")
    assert (trial["attempts"], trial["llm_calls"]) == (6, 2)


def test_a_swallowed_miss_or_no_traffic_is_exit_1(recorded, tmp_path):
    folder, program, _ = recorded
    missed = wrap(tmp_path / "miss", "--mode=replay", "--from", folder, *program, "B2?", 0, expect=1)
    assert "Error: Replay miss" in missed.stderr
    assert "B2?" in missed.stderr
    assert "No request reached" in wrap(tmp_path / "idle", "--", "true", expect=1).stderr


def test_giving_up_an_unused_fault_and_an_unknown_route_are_named(recorded, tmp_path):
    _, program, _ = recorded
    done = wrap(tmp_path / "run", "--fault=500@1-4", *program, "A1?", 0, expect=1)
    assert "There was no request 4" in done.stderr
    assert trials_of(tmp_path / "run")[0]["outcome"] == "failed"
    ask = "import os, urllib.request; urllib.request.urlopen(os.environ['OPENAI_BASE_URL'] + '/files')"
    assert (
        "no reply for GET /v1/files"
        in wrap(tmp_path / "other", "--", sys.executable, "-c", ask, expect=1).stderr
    )


def test_a_script_or_a_recording_that_is_left_unplayed_fails_unless_allowed(recorded, tmp_path):
    ask = (
        CLIENT.partition("    question =")[0]
        + """
    ask({"role": "system", "content": "It is noon."}, {"role": "user", "content": "A1?"})
    """
    )
    program = ["--", sys.executable, write(tmp_path / "first_only.py", ask)]
    sources = {
        "script's steps": ["--script", SCRIPT],
        "recorded replies": ["--mode=replay", "--from", recorded[0]],
    }
    for what, source in sources.items():
        assert f"1 of the {what}" in wrap(tmp_path / what, *source, *program, expect=1).stderr
        assert trials_of(tmp_path / what)[0]["outcome"] == "silent"  # it stopped at a call
        wrap(tmp_path / f"{what} allowed", *source, "--allow-unplayed", *program)


def test_the_program_sees_no_key_but_one_that_it_is_to_keep(tmp_path):
    write(tmp_path / ".env", "export XAI_API_KEY=x\nAZURE_API_BASE = https://acme.example\n")
    keys = {"GROQ_API_KEY": "gsk_canary0123456789", "HF_TOKEN": "hf_kept0123456789", "MINE": f"Bearer {KEY}"}
    done = wrap(tmp_path / "run", "--keep-env=HF_TOKEN", "--", "env", expect=1, cwd=tmp_path, **keys)
    seen = dict(line.split("=", 1) for line in done.stdout.splitlines())
    assert "canary" not in done.stdout and seen["HF_TOKEN"] == keys["HF_TOKEN"]
    assert seen["XAI_API_KEY"] == "not-a-real-key" and "AZURE_OPENAI_ENDPOINT" not in seen
    gateway = seen["ANTHROPIC_BASE_URL"]
    assert all(seen[name].startswith(gateway) for name in ("AZURE_API_BASE", "GOOGLE_GEMINI_BASE_URL"))


def test_a_client_that_cannot_be_served_fails_the_run_though_its_error_is_swallowed(tmp_path):
    source = """
        import contextlib, openai, os
        question = {"model": "m", "messages": [{"role": "user", "content": "Hi."}]}
        with contextlib.suppress(openai.NotFoundError):
            openai.OpenAI(base_url=os.environ["GOOGLE_GEMINI_BASE_URL"]).chat.completions.create(**question)
        openai.OpenAI().chat.completions.create(**question)
        """
    with provider(completion()) as gemini:
        own = {"GOOGLE_GEMINI_BASE_URL": gemini.url, "GEMINI_API_KEY": KEY}
        done = wrap(tmp_path / "run", "--", sys.executable, write(tmp_path / "a.py", source), expect=1, **own)
    assert gemini.seen == [] and "the provider of GOOGLE_GEMINI_BASE_URL" in done.stderr


def test_its_run_works_with_the_other_commands(recorded, tmp_path):
    folder, program, _ = recorded
    wrap(tmp_path / "again", "--mode=replay", "--from", folder, *program, "A1?", 0)
    assert "17 units" in arena("show", folder, "client", "all").stdout
    arena("compare", "--force", folder, tmp_path / "again")
    wrap(tmp_path / "broken", "--mode=replay", "--from", folder, *program, "A1?", 3, expect=3)
    assert "passed → raised" in arena("compare", tmp_path / "again", tmp_path / "broken", expect=1).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--fault=teapot", "--", "true"], "--fault takes"), (["--", "no-such-program"], "no program")],
)
def test_bad_usage_writes_nothing(tmp_path, arguments, message):
    assert message in wrap(tmp_path / "run", *arguments, expect=2).stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.main_frameworks
@pytest.mark.parametrize(
    ("framework", "example"), [("openai_agents", "agents_sdk_agent.py"), ("langgraph", "langgraph_agent.py")]
)
def test_an_unchanged_agent_is_recorded_replayed_and_put_under_a_429(tmp_path, framework, example):
    environment = Environment(load_framework(framework))
    asyncio.run(environment.build())
    program = ["--", environment.python, ROOT / "examples" / example]
    with stand_in() as url:
        outputs = [wrap(tmp_path / "live", "--mode=live", f"--upstream={url}/v1", *program).stdout]
    replay = ["--mode=replay", "--from", tmp_path / "live"]
    outputs.append(wrap(tmp_path / "faulty", *replay, "--fault=429", *program).stdout)
    assert outputs == ["17 are left.\n"] * 2
    assert [trials_of(tmp_path / name)[0]["attempts"] for name in ("live", "faulty")] == [2, 3]
    arena("import", "recording", tmp_path / "live", "--out", tmp_path / "shop.yaml")
    [trial] = run(tmp_path / "run", arenas=[tmp_path / "shop.yaml"]).trials
    assert (trial["outcome"], trial["tool_runs"]) == (
        "passed",
        [{"name": "stock", "arguments": {"sku": "A1"}}],
    )
