"""Runs with no stack up, from a wheel."""

import signal
import subprocess

import pytest
from support import stored_trials, trials_of, wait_for, write
from support.containers import arena_with_a_function, manifest_of
from uv import find_uv_bin

pytestmark = pytest.mark.docker

LONG_RUN = ["--framework=vanilla", "--arena=tool_use", "--repeat=1000", "--workers=1"]
TROUBLEMAKER = """\
    import os
    import signal
    import subprocess
    import sys
    import threading
    from pathlib import Path

    from arena_worker.frameworks.vanilla import adapter

    build = adapter.build

    def run(tools, job):
        if job.input == "end-container":
            os.kill(os.getppid(), signal.SIGKILL)
        if job.input == "fill-memory":
            subprocess.run([sys.executable, "-c", "b'x' * 2**30"], check=True)
        if job.input == "fill-processes":
            while True:
                threading.Thread(target=signal.pause, daemon=True).start()
        if job.input.startswith("litter"):
            if Path("litter").exists():
                raise RuntimeError("HOME was kept")
            with open("litter", "wb") as file:
                os.posix_fallocate(file.fileno(), 0, 300 * 2**20)
        if job.input == "crash":
            os._exit(3)
        return adapter.run(tools, job)
"""


@pytest.fixture(scope="module")
def installed(checkout, tmp_path_factory):
    """How to start the wheel's `arena`, in a folder that has no stack."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([find_uv_bin(), "build", "--quiet", "--out-dir", folder, checkout.folder], check=True)
    [wheel] = folder.glob("*.whl")
    subprocess.run(
        [find_uv_bin(), "pip", "install", "-q", "--no-deps", "--target", folder / "site", wheel], check=True
    )
    variables = {"PYTHONPATH": str(folder / "site"), "WIREARENA_WORKER_MEMORY": "450m"}
    return {"cwd": folder, "env": checkout.env | variables}


def test_a_folder_framework_is_blamed_only_for_its_own_crash(checkout, installed, tmp_path):
    folder = tmp_path / "Trouble Maker"
    write(folder / "adapter.py", TROUBLEMAKER)
    write(folder / "framework.toml", 'title = "Trouble"\nrequirements = ["six"]\n')
    items = (
        f"{{id: {name}, input: {name}, script: [{{say: Done.}}], checks: [{{contains: Done}}]}}"
        for name in ("fill-memory", "fill-processes", "crash", "litter", "litter-again", "end-container")
    )
    arena = arena_with_a_function(tmp_path, *items)
    # One at a time, so that no job shares the fate of another.
    selection = [f"--framework={folder}", "--with=six==1.15.0", f"--arena={arena}", "--concurrency=1"]
    with checkout.running(tmp_path / "run", *selection, **installed) as process:
        output, _ = process.communicate(timeout=900)
    assert "Runtime: docker (its own containers)." in output, output
    trials = {trial["item"]: trial for trial in trials_of(tmp_path / "run")}
    assert {item: trial["outcome"] for item, trial in trials.items()} == {
        "fill-memory": "harness_error",
        "crash": "crashed",
        "stock": "passed",
        "litter": "passed",
        "litter-again": "passed",
        "fill-processes": "harness_error",
        "end-container": "harness_error",
    }, output
    assert "memory limit" in trials["fill-memory"]["cause"]
    assert "limit of processes" in trials["fill-processes"]["cause"]
    assert trials["end-container"]["cause"] == "Interrupted 4 times. Its worker died."
    assert manifest_of(tmp_path / "run")["frameworks"][folder.name]["packages"]["six"] == "1.15.0"
    assert process.returncode == 1
    assert not checkout.owned_by(process.pid)


def test_ctrl_c_clears_up_and_so_does_the_run_after_a_kill(checkout, installed, tmp_path):
    with checkout.running(tmp_path / "killed", *LONG_RUN, **installed) as killed:
        wait_for(lambda: stored_trials(tmp_path / "killed"), 600)
        assert len(checkout.owned_by(killed.pid)) == 5  # Redis, a gateway, a worker and two networks
        killed.kill()

    with checkout.running(tmp_path / "stopped", *LONG_RUN, **installed) as stopped:
        wait_for(lambda: stored_trials(tmp_path / "stopped"))
        assert not checkout.owned_by(killed.pid)
        stopped.send_signal(signal.SIGINT)
        output, _ = stopped.communicate(timeout=120)
    assert stopped.returncode == 130, output
    assert "Traceback" not in output
    assert not checkout.owned_by(stopped.pid)
