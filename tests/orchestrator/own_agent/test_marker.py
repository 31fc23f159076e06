"""`@pytest.mark.arena`, in projects of their own."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT, write
from support.live import bytes_under, provider, says

ASK = """
    import json, os, urllib.request

    def client():
        url, key = os.environ["OPENAI_BASE_URL"], os.environ["OPENAI_API_KEY"]

        def ask(text):
            body = json.dumps({"model": "gpt-4.1-mini", "messages": [{"role": "user", "content": text}]})
            asked = urllib.request.Request(url + "/chat/completions", body.encode(), {"authorization": key})
            return json.load(urllib.request.urlopen(asked))["choices"][0]["message"]["content"]

        return ask
    """
KEY = "sk-canary-0123456789abcdef"


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "agent.py", ASK)

    def run(source, *options, python=sys.executable, **variables):
        if source:
            write(tmp_path / "test_it.py", source)
        variables |= {"HOME": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *options]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=variables)
        return done.stdout + done.stderr

    return run


def test_each_test_has_its_cassette_also_under_xdist_and_with_a_client_made_at_import(tmp_path, project):
    source = """
        import agent, pytest

        at_import = agent.client()

        @pytest.fixture(scope="module")
        def lasting():
            return agent.client()

        @pytest.mark.arena
        @pytest.mark.parametrize("text", ["a", "A", "../a"])
        def test_ask(text, lasting):
            assert [at_import(text), lasting(text + "?")] == ["Yes.", "Yes."]
        """
    options = ["-o", "arena_at_import=true", "-n2"]
    with provider(says("Yes.")) as p:
        said = project(source, *options, "--arena-record=missing", OPENAI_BASE_URL=p.url, OPENAI_API_KEY=KEY)
    assert "3 passed" in said, said
    assert [KEY in seen.headers["authorization"] for seen in p.seen] == [True] * 6
    names = {path.name.lower() for path in (tmp_path / "cassettes" / "test_it").iterdir()}
    assert len(names) == 3 and "test_ask[a].yaml" in names and b"canary" not in bytes_under(tmp_path)
    assert "3 passed" in project(source, *options)


def test_no_test_passes_without_having_played_its_cassette(tmp_path, project):
    source = """
        import agent, contextlib, os, pytest

        pytestmark = pytest.mark.arena
        is_later = "LATER" in os.environ

        def test_swallowed_miss():
            with contextlib.suppress(OSError):
                agent.client()("New?" if is_later else "Old?")

        def test_half():
            for text in ["One?", "Two?"][: 1 if is_later else 2]:
                agent.client()(text)

        def test_nothing():
            is_later or agent.client()("Any?")

        def test_failing():
            with contextlib.suppress(OSError):
                agent.client()("Well?")
            assert is_later
        """
    with provider(says("Yes.")) as p:
        assert "1 failed, 3 passed" in project(source, "--arena-record=all", f"--arena-upstream={p.url}")
        said = project(source, LATER="1", OPENAI_BASE_URL=p.url)
    assert len(p.seen) == 5 and "4 failed" in said
    assert "pytest --arena-record=missing test_it.py::test_swallowed_miss" in said
    assert "1 of the recorded replies" in said and "No request reached the cassette" in said
    assert f"There is no cassette {tmp_path}/cassettes/test_it/test_failing.yaml" in said


def test_the_cap_covers_all_tests(project):
    source = """
        import agent, pytest

        @pytest.mark.arena
        @pytest.mark.parametrize("text", "abc")
        def test_ask(text):
            agent.client()(text)
        """
    with provider(says("Yes.")) as p:
        options = [f"--arena-upstream={p.url}", "--arena-price=1000000,0", "--arena-max-cost=1"]
        assert "2 failed, 1 passed" in project(source, "--arena-record=all", *options)
    assert len(p.seen) == 1


def test_a_client_that_would_go_past_the_cassette_is_stopped(project):
    source = """
        import agent, contextlib, pytest

        at_import = agent.client()

        @pytest.mark.arena
        def test_ask():
            with contextlib.suppress(OSError):
                at_import("Hello?")
        """
    with provider(says("Yes.")) as p:  # by a spelling of its address that is not taken for a local one
        said = project(source, OPENAI_BASE_URL=p.url.replace("127.0.0.1", "127.1"), OPENAI_API_KEY=KEY)
    assert not p.seen and "past the cassette" in said and "1 failed" in said


def test_a_project_that_does_not_use_it_is_untouched(project):
    source = """
        import os, sys, threading

        def test_it():
            assert os.environ["OPENAI_API_KEY"] == "mine" and "OPENAI_BASE_URL" not in os.environ
            assert threading.active_count() == 1 and not {"arena", "arena_gateway"} & sys.modules.keys()
        """
    assert "1 passed" in project(source, OPENAI_API_KEY="mine")


@pytest.mark.frameworks
def test_the_example_passes_from_a_wheel_with_no_key_and_no_server(tmp_path, tmp_path_factory, project):
    uv, folder = [sys.executable, "-m", "uv", "--quiet"], tmp_path_factory.mktemp("installed")
    subprocess.run([*uv, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    python = os.fspath(folder / "venv/bin/python")
    packages = [*folder.glob("*.whl"), "openai", "mcp", "pytest", "--constraint", ROOT / "requirements.lock"]
    subprocess.run([*uv, "pip", "install", "--python", python, *packages], check=True)
    shutil.copytree(ROOT / "examples" / "support", tmp_path, dirs_exist_ok=True)
    assert "2 passed" in (said := project(None, python=python)), said
    agent = tmp_path / "support_agent.py"
    agent.write_text(agent.read_text().replace("Refund only after", "Refund even before"))
    assert "2 failed" in (said := project(None, python=python)) and "Refund even before" in said
