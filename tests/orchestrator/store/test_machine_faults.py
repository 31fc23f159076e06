"""Faults of the machine, and of a run's folder: each gets a clear error, and nothing is lost."""

import asyncio
import fcntl
import gc
import json
import os
import resource
import shutil
import socket
import sqlite3
import subprocess
import time
import urllib.error
import urllib.request

import psutil
import pytest
from click.testing import CliRunner
from support import ARENA, SHOP, arena, framework_folder, run, trials_of, write

from arena.cli import main
from arena.environments.venv import Environment
from arena.frameworks import load_framework

RUN = ["run", "--runtime=local", "--framework=vanilla", "--arena=tool_use"]
ONE_ITEM = {"arenas": ["tool_use"], "items": ["tool-01"]}


def with_room_for(size):
    """A file cannot grow past it, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return run(tmp_path_factory.mktemp("stored"), arenas=["tool_use"]).folder


def test_a_full_disk_stops_a_run_that_then_resumes(tmp_path, stored):
    done = arena(*RUN, "--out", tmp_path, preexec_fn=with_room_for(200_000), expect=1)
    assert "trials.sqlite cannot be written" in done.stderr
    assert "Traceback" not in done.stderr
    assert 0 < len(trials_of(tmp_path)) < 15
    arena("run", "--resume", tmp_path)
    assert [trial["outcome"] for trial in trials_of(tmp_path)] == ["passed"] * 15


def test_a_full_disk_leaves_no_part_of_an_imported_arena(tmp_path, stored):
    out = tmp_path / "imported.yaml"
    done = arena("import", "recording", stored, "--out", out, preexec_fn=with_room_for(1000), expect=2)
    assert (f"Cannot write {out}" in done.stderr, out.exists()) == (True, False)


def test_a_full_disk_is_not_blamed_on_the_framework(tmp_path):
    library = write(tmp_path / "library.py", "raise RuntimeError('no checkpoint') from OSError(28, 'Full')")
    folder = framework_folder(tmp_path / "saving", f"__import__('runpy').run_path({str(library)!r})")
    assert run(tmp_path / "run", frameworks=[folder], expect=1, **ONE_ITEM).outcomes() == {
        "tool-01": "harness_error"
    }


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="only Linux lifts another process's limit")
def test_a_recording_that_cannot_be_written_refuses_requests_and_loses_none(tmp_path):
    command = [*ARENA, "serve", "--port=0", f"--out={tmp_path}"]
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "word " * 20_000}]}).encode()
    statuses = []

    def ask_until(status):
        while status not in statuses[-1:] and len(statuses) < 500:
            try:
                statuses.append(urllib.request.urlopen(f"{url}/chat/completions", body).status)
            except urllib.error.HTTPError as error:
                statuses.append(error.code)
            time.sleep(0.02)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=with_room_for(400_000), **pipes) as process:
        url = process.stdout.readline().split()[-1]
        ask_until(507)
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        ask_until(200)
        process.terminate()
        assert "cannot be written" in process.stderr.read()
    assert (507 in statuses, statuses[-1]) == (True, 200)
    assert trials_of(tmp_path)[0]["llm_calls"] == statuses.count(200)


def test_a_folder_that_cannot_be_made_or_a_taken_port_is_named(tmp_path):
    out = write(tmp_path / "file", "") / "run"
    assert f"Cannot make the folder {out}" in arena(*RUN, "--out", out, expect=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = arena("serve", f"--port={port}", "--out", tmp_path / "tape", expect=2)
    assert f"127.0.0.1:{port}: Address already in use" in done.stderr
    assert not (tmp_path / "tape").exists()


def test_two_runs_build_one_environment_over_an_install_that_was_cut(tmp_path, monkeypatch):
    monkeypatch.setenv("WIREARENA_CACHE", str(tmp_path / "cache"))
    environment = Environment(load_framework("vanilla"))
    write(environment.python, "half a program")
    command = [*ARENA, *RUN, "--item=tool-01", "--out"]
    both = [subprocess.Popen([*command, tmp_path / name], stdout=subprocess.DEVNULL) for name in "ab"]
    assert [process.wait() for process in both] == [0, 0]


def test_an_installer_that_outlives_its_run_keeps_the_lock(tmp_path, monkeypatch):
    monkeypatch.setenv("WIREARENA_CACHE", str(tmp_path))
    installer = write(tmp_path / "uv", f"#!/bin/sh\necho $$ > {tmp_path}/pid\nexec sleep 60\n")
    installer.chmod(0o755)
    build = f"""
        import asyncio, arena.environments.venv as e, arena.frameworks as f
        e.find_uv_bin = lambda: {str(installer)!r}
        asyncio.run(e.Environment(f.load_framework("vanilla")).build())
        """
    with subprocess.Popen([ARENA[0], write(tmp_path / "build.py", build)]) as process:
        while process.poll() is None and not any(path.read_text() for path in tmp_path.glob("pid")):
            time.sleep(0.02)
        process.kill()
    environment = Environment(load_framework("vanilla"))
    with next(tmp_path.rglob("*.lock")).open() as lock, pytest.raises(BlockingIOError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    os.kill(int((tmp_path / "pid").read_text()), 9)
    asyncio.run(environment.build())
    assert environment.is_built


def change_rows(statement):
    def change(folder):
        with sqlite3.connect(folder / "trials.sqlite") as database:
            database.execute(statement)

    return change


def replace_in_manifest(old, new):
    return lambda folder: write(
        folder / "manifest.json", (folder / "manifest.json").read_text().replace(old, new)
    )


DAMAGE = {
    "no database": (lambda folder: (folder / "trials.sqlite").unlink(), "is not a run"),
    "no manifest": (lambda folder: (folder / "manifest.json").unlink(), "is not a run"),
    "half a manifest": (lambda folder: os.truncate(folder / "manifest.json", 500), "is damaged"),
    "half a database": (lambda folder: os.truncate(folder / "trials.sqlite", 30_000), "cannot be read"),
    "an empty database": (lambda folder: os.truncate(folder / "trials.sqlite", 0), "cannot be read"),
    "a pointer": (
        lambda folder: write(folder / "trials.sqlite", "version 1\noid sha256:0\n" * 9),
        "cannot be read",
    ),
    "a bad score": (change_rows("UPDATE trials SET score = '{' WHERE id = 2"), "cannot be read"),
    "a bad arena": (change_rows("UPDATE arenas SET content = '{}'"), "holds an arena that is damaged"),
    "another run's manifest": (replace_in_manifest("tool_use", "rag"), "not of the same run"),
    "a newer format": (replace_in_manifest('"format_version": 2', '"format_version": 99'), "newer than this"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_every_command_names_the_damage_and_leaves_the_trials_alone(stored, tmp_path, kind):
    damage, message = DAMAGE[kind]
    folder = shutil.copytree(stored, tmp_path / "run")
    damage(folder)

    def contents():  # less the database's first page, which counts each time that it is opened to write
        return {
            path.name: path.read_bytes()[4096 * (path.suffix == ".sqlite") :] for path in folder.iterdir()
        }

    before = contents()
    commands = [
        ["report", folder],
        ["show", folder, "vanilla", "tool-02"],
        ["compare", stored, folder],
        ["import", "recording", folder, "--out", tmp_path / "imported.yaml"],
        ["run", "--runtime=local", "--mode=replay", "--from", folder, "--out", tmp_path / "replay"],
        ["run", "--resume", folder],
    ]
    for command in commands:
        done = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
        assert (done.exit_code, message in done.stderr) == (2, True), (command, done.output)
        del done
        gc.collect()  # its traceback holds the database open
    assert contents() == before


def test_a_run_opens_with_a_schema_that_a_new_arena_may_not_have(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "run")
    check = json.dumps({"json_schema": {"$dynamicRef": "#any"}})
    change_rows(f"UPDATE arenas SET content = json_insert(content, '$.items[0].checks[#]', json('{check}'))")(
        folder
    )
    assert trials_of(folder) == trials_of(stored)


def test_a_pattern_that_would_never_end_costs_its_trial_a_second(tmp_path):
    slow = SHOP.replace("17 are left.", "a" * 60).replace('contains: "17"', "matches: (a+)+b")
    [trial] = run(tmp_path / "run", arenas=[write(tmp_path / "shop.yaml", slow)], expect=1, timeout=60).trials
    assert (trial["outcome"], "'(a+)+b' took more than 1 s" in trial["cause"]) == ("harness_error", True)
