import json
import os
import subprocess
import sys

import openai
from support import run, write


def pytest_on(folder, source, *options, **variables):
    command = [sys.executable, "-m", "pytest", "-q", write(folder / "test_agent.py", source), *options]
    return subprocess.run(command, capture_output=True, text=True, cwd=folder, env=os.environ | variables)


def test_a_scripted_model_and_its_captures(arena_model):
    arena_model.script(
        [
            {"error": {"status": 429, "retry_after": 0.01}},
            {"call": {"tool": "stock", "arguments": {"sku": "A1"}}},
        ]
    )
    reply = openai.OpenAI().chat.completions.create(model="m", messages=[{"role": "user", "content": "A1?"}])
    assert json.loads(reply.choices[0].message.tool_calls[0].function.arguments) == {"sku": "A1"}
    assert [exchange.status for exchange in arena_model.exchanges] == [429, 200]
    assert arena_model.requests[1]["messages"][0]["content"] == "A1?"
    assert [call.name for call in arena_model.tool_calls] == ["stock"]


def test_a_replay_miss_fails_a_test_that_swallowed_it(tmp_path):
    recording = run(tmp_path / "run", arenas=["tool_use"], items=["tool-01"]).folder
    source = f"""
        import contextlib, pytest, urllib.request

        @pytest.fixture
        def farewell(arena_model):
            yield
            test_agent(arena_model)

        def test_teardown(farewell):
            pass

        def test_agent(arena_model):
            arena_model.replay({str(recording)!r})
            with contextlib.suppress(Exception):
                urllib.request.urlopen(arena_model.base_url + "/chat/completions", b'{{"model": "other"}}')
        """
    done = pytest_on(tmp_path, source)
    assert "1 failed, 1 passed, 1 error" in done.stdout
    assert "Replay miss" in done.stdout


def test_what_is_left_unplayed_fails_a_test_unless_allowed(tmp_path):
    recording = run(tmp_path / "run", arenas=["tool_use"], items=["tool-01"]).folder
    source = f"""
        import pytest

        @pytest.mark.parametrize("allow", [False, True])
        def test_script(arena_model, allow):
            arena_model.script([{{"say": "Hi."}}], allow_unplayed=allow)

        @pytest.mark.parametrize("allow", [False, True])
        def test_recording(arena_model, allow):
            arena_model.replay({str(recording)!r}, faults=[429], allow_unplayed=allow)
        """
    said = pytest_on(tmp_path, source).stdout
    assert "2 failed, 2 passed" in said and "[True]" not in said
    assert (
        "1 of the script's steps" in said and "2 of the recorded replies" in said and "no request 1" in said
    )


def test_a_test_keeps_its_logging_and_only_the_keys_that_its_project_names(tmp_path):
    source = """
        import logging, os

        def test_it(arena_model):
            logging.warning("still logging")
            assert [os.environ["GROQ_API_KEY"], os.environ["HF_TOKEN"]] == ["not-a-real-key", "kept"]
        """
    options = ["--log-file=own.log", "--log-level=DEBUG", "-o", "arena_keep_env=HF_TOKEN"]
    assert pytest_on(tmp_path, source, *options, GROQ_API_KEY="real", HF_TOKEN="kept").returncode == 0
    log = (tmp_path / "own.log").read_text()
    assert "still logging" in log and "uvicorn" not in log


def test_a_project_with_a_module_named_arena_still_runs_its_tests(tmp_path):
    write(tmp_path / "arena.py", "SEATS = 500")
    source = """
        import arena

        def test_own():
            assert arena.SEATS == 500

        def test_with_the_fixture(arena_model):
            pass
        """
    said = pytest_on(tmp_path, source).stdout
    assert "1 passed, 1 error" in said and "arena.py hides wirearena's package" in said
