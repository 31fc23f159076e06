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
UV = [sys.executable, "-m", "uv", "--quiet"]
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


def as_a_wheel(folder):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def as_a_git_url(folder):
    """Of the files as they are now, committed or not."""
    git = [
        "git",
        f"--git-dir={folder / 'repository'}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@invalid",
    ]
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    for command in (["add", "--all"], ["commit", "--quiet", "--no-gpg-sign", "--message=All"]):
        subprocess.run([*git, f"--work-tree={ROOT}", *command], check=True, cwd=ROOT)
    return f"git+{(folder / 'repository').as_uri()}"


@pytest.mark.frameworks
@pytest.mark.parametrize("packaged", [as_a_wheel, as_a_git_url])
def test_once_installed_it_does_the_main_job_and_leaves_the_package_alone(tmp_path, packaged):
    home = tmp_path / "installed"
    subprocess.run([*UV, "venv", "--python", sys.executable, home], check=True)
    install = [*UV, "pip", "install", "--compile-bytecode", "--python", home, packaged(tmp_path)]
    subprocess.run(install, check=True, cwd=tmp_path)

    def files():
        return {
            path: path.stat().st_mtime
            for path in home.glob("lib/*/site-packages/arena*/**/*")
            if path.is_file()
        }

    before = files()
    command = [home / "bin" / "arena", "run", "--runtime=local", "--framework=smolagents", "--arena=tool_use"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "15/15" in done.stdout
    assert files() == before
    assert len(list(tmp_path.glob("results/runs/*/report.html"))) == 1
