import json
import subprocess
import sys

import openai
from support import run, write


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
    command = [sys.executable, "-m", "pytest", "-q", write(tmp_path / "test_agent.py", source)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert "1 failed, 1 passed, 1 error" in done.stdout
    assert "Replay miss" in done.stdout
