"""Each trial has its own process for the user's functions."""

import psutil
import yaml
from support import run, write

STORE = """
    import sqlite3

    TASKS, LOOPS = [], set()
    DATABASE = sqlite3.connect(":memory:")
    DATABASE.execute("CREATE TABLE tasks (title)")

    def create() -> int:
        'Creates a task.'
        DATABASE.execute("INSERT INTO tasks VALUES ('one')")
        TASKS.append("one")
        return len(TASKS)
    """
COUNTER = """
    import asyncio
    import store

    async def count() -> str:
        'Counts the tasks.'
        await asyncio.sleep(0.2)  # so that trials overlap
        store.LOOPS.add(asyncio.get_running_loop())
        [(rows,)] = store.DATABASE.execute("SELECT count(*) FROM tasks")
        return f"{len(store.TASKS)} tasks, {rows} rows, {len(store.LOOPS)} loop"
    """


def arena_of(folder, tools, calls, heard=None):
    script = [{"call": {"tool": name}} for name in calls]
    script += [{"say": "Right.", "if_heard": heard}] if heard else []
    item = {
        "id": "one",
        "input": "Go.",
        "script": [*script, {"say": "No."}],
        "checks": [{"contains": "Right"}],
    }
    arena = {"name": "tasks", "instructions": "Help.", "tools": tools, "items": [item]}
    return write(folder / "tasks.yaml", yaml.safe_dump(arena))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_state_lasts_for_one_trial_and_its_pauses_and_is_shared_by_its_files(tmp_path):
    write(tmp_path / "store.py", STORE)
    write(tmp_path / "counter.py", COUNTER)
    tools = [{"python": "counter.py:count"}, {"python": "store.py:create", "needs_approval": True}]
    arena = arena_of(tmp_path, tools, ["count", "create", "create", "count"], "2 tasks, 2 rows, 1 loop")
    done = run(tmp_path / "run", arenas=[arena], options=["--repeat=4", "--workers=2"], cwd=tmp_path)
    assert [(trial["outcome"], trial["pauses"]) for trial in done.trials] == [("passed", 2)] * 4


def test_a_trials_processes_have_ended_before_the_next_begins(tmp_path):
    source = """
        import fcntl, os, subprocess

        def hold() -> str:
            'Takes a lock, and starts a helper.'
            fcntl.flock(os.open("lock", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
            with open("pids", "a") as pids:
                print(os.getpid(), subprocess.Popen(["sleep", "600"]).pid, file=pids)
            return "it is mine"
        """
    write(tmp_path / "holder.py", source)
    arena = arena_of(tmp_path, [{"python": "holder.py:hold"}], ["hold"], "it is mine")
    done = run(tmp_path / "run", arenas=[arena], options=["--repeat=3", "--workers=1"], cwd=tmp_path)
    assert [trial["outcome"] for trial in done.trials] == ["passed"] * 3
    pids = set(map(int, (tmp_path / "pids").read_text().split()))
    assert len(pids) == 6 and not any(map(is_running, pids))


def test_a_tool_that_dies_or_does_not_load_is_our_fault_in_that_trial_alone(tmp_path):
    source = """
        import os
        with open("imports", "a") as imports:
            imports.write("x")
        number = os.path.getsize("imports")  # the first is to describe it
        if number == 2:
            raise KeyError("no settings")
        if number == 3:
            os._exit(1)

        def look() -> str:
            'Looks.'
            return os._exit(1) if number == 4 else "seen"
        """
    write(tmp_path / "eye.py", source)
    arena = arena_of(tmp_path, [{"python": "eye.py:look"}], ["look"], "seen")
    options = ["--repeat=4", "--workers=1"]
    trials = run(tmp_path / "run", arenas=[arena], options=options, cwd=tmp_path, expect=1).trials
    assert [trial["outcome"] for trial in trials] == ["harness_error"] * 3 + ["passed"]
    for trial, cause in zip(trials, ["no settings", "exited on import", "gave no result"], strict=False):
        assert cause in trial["cause"]
