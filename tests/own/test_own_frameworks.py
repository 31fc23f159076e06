import os
import subprocess
import sys

import pytest
from support import ROOT, arena, run, write

PROGRAM = """
    import json, sys, urllib.request

    for line in sys.stdin:
        job = json.loads(line)
        messages = [{"role": "system", "content": job["instructions"]}]
        messages.append({"role": "user", "content": job["input"]})
        body = json.dumps({"model": job["model"], "temperature": job["temperature"], "messages": messages})
        reply = json.load(urllib.request.urlopen(job["trial_url"] + "/v1/chat/completions", body.encode()))
        answer = reply["choices"][0]["message"]["content"]
        print(json.dumps({"status": "answered", "answer": answer}), flush=True)
    """
HELLO = "name: hello\ninstructions: Greet.\nitems: [{id: hi, input: Hi, script: [say: Hello.]}]\n"


def test_a_program_that_speaks_json_lines_can_join(tmp_path):
    program = write(tmp_path / "agent" / "agent.txt", PROGRAM)
    write(program.with_name("framework.toml"), "title = 'Another language'\nrequirements = []\n")
    adapter = f"""
        from arena_worker.external import External
        program = External([{sys.executable!r}, {str(program)!r}])
        build, run = program.build, program.run
        """
    folder = write(program.with_name("adapter.py"), adapter).parent
    done = run(
        tmp_path / "run",
        frameworks=[folder],
        arenas=[write(tmp_path / "a.yaml", HELLO)],
        options=["--repeat=2"],
    )
    assert [trial["outcome"] for trial in done.trials] == ["passed", "passed"]


@pytest.mark.frameworks
def test_a_new_framework_holds_the_invariants_with_its_own_requirements(tmp_path):
    arena("new", "framework", "mine", cwd=tmp_path)
    done = run(tmp_path / "run", frameworks=[tmp_path / "mine"], arenas=["tool_use", "invariants"])
    assert set(done.outcomes().values()) == {"passed"}
    assert f"openai=={done.trials[0]['version']} " in (tmp_path / "mine" / "requirements.lock").read_text()


@pytest.mark.frameworks
def test_installed_from_a_wheel_it_does_the_main_job_and_leaves_the_package_alone(tmp_path):
    uv, home = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "installed"
    subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    subprocess.run([*uv, "venv", "--python", sys.executable, home], check=True)
    subprocess.run(
        [*uv, "pip", "install", "--python", home, *tmp_path.glob("*.whl")], check=True, cwd=tmp_path
    )

    def files():
        return {
            path: path.stat().st_mtime
            for path in home.glob("lib/*/site-packages/arena*/**/*")
            if path.is_file()
        }

    before = files()
    command = [home / "bin" / "arena", "run", "--runtime=local", "--framework=smolagents", "--arena=tool_use"]
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}  # Python's own cache is not ours to refuse
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=True)
    assert "15/15" in done.stdout
    assert files() == before
    assert len(list(tmp_path.glob("results/runs/*/report.html"))) == 1
