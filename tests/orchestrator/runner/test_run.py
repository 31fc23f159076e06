"""`arena run` as users call it, with workers and input that go wrong."""

import json
import os
import signal
import subprocess
import time

import psutil
import pytest
from support import ARENA, SHOP, arena, assert_ends, figures, framework_folder, run, trials_of, write

ITEMS = ["tool-01", "tool-02", "tool-03"]


def test_a_users_arena_runs_and_is_stored_whole(tmp_path):
    shop = write(tmp_path / "shop.yaml", SHOP)
    done = run(tmp_path / "run", arenas=[shop], cwd=tmp_path)
    shop.unlink()
    trial = done.trial("stock-01")
    assert (trial["outcome"], trial["answer"], trial["llm_calls"]) == ("passed", "17 are left.", 2)
    assert trial["tool_runs"] == [{"name": "stock", "arguments": {"sku": "A1"}}]
    assert sum(trial["bytes_by_source"].values()) == trial["request_bytes"]
    assert sum(trial["tokens_by_source"].values()) == trial["prompt_tokens"]
    assert done.stdout.startswith("Runtime: local")
    assert f"Charts and evidence: {done.folder / 'report.html'}" in done.stdout
    assert "no measure of answer quality" in done.stdout
    assert "17 units" in arena("show", done.folder, "vanilla", "stock-01").stdout
    assert trials_of(done.folder, "--rescore") == done.trials


@pytest.mark.parametrize(
    ("misdeed", "outcome", "cause"),
    [
        ("signal.pause()", "timed_out", "no result within 4 s"),
        ("os._exit(3)", "crashed", "exited with status 3"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crashed", "SIGSEGV"),
        ("[print('x' * 2**20) for _ in iter(int, 1)]", "crashed", "printed more than"),
    ],
    ids=["hangs", "exits", "faults", "floods"],
)
def test_a_bad_worker_loses_one_trial(tmp_path, misdeed, outcome, cause):
    folder = framework_folder(tmp_path / "bad", f"if job.input == 'bad': {misdeed}")
    items = [{"id": name, "input": name, "script": [{"say": "Hi."}]} for name in ("before", "bad", "after")]
    if outcome == "timed_out":
        items[1]["controls"] = {"deadline": 4}  # no other trial has a clock to beat
    three = write(
        tmp_path / "three.yaml", json.dumps({"name": "three", "instructions": "Hi.", "items": items})
    )
    done = run(tmp_path / "run", frameworks=[folder], arenas=[three], options=["--workers=1"])
    assert list(done.outcomes().values()) == ["passed", outcome, "passed"]
    assert cause in done.trial("bad")["cause"]


def test_the_deadline_can_be_given_for_a_whole_run(tmp_path):
    folder = framework_folder(tmp_path / "stuck", "signal.pause()")
    done = run(tmp_path / "run", frameworks=[folder], items=ITEMS[:1], options=["--deadline=1"])
    assert_ends(done.trial("tool-01"), "timed_out", "no result within 1 s")


def test_an_adapters_own_bug_is_a_harness_error(tmp_path):
    folder = framework_folder(tmp_path / "buggy", "job.no_such_field")
    done = run(tmp_path / "run", frameworks=[folder], arenas=["tool_use"], items=ITEMS[:1], expect=1)
    assert done.outcomes() == {"tool-01": "harness_error"}


def test_a_worker_inherits_nothing(tmp_path):
    report = tmp_path / "seen"
    statement = f"open({str(report)!r}, 'w').write(repr([dict(os.environ), sys.path]))"
    folder = framework_folder(tmp_path / "nosy", statement)
    ambient = os.environ | {"OPENAI_API_KEY": "sk-ambient", "LANGSMITH_API_KEY": "sk-ambient"}
    run(tmp_path / "run", frameworks=[folder], arenas=["tool_use"], items=ITEMS[:1], env=ambient)
    variables, path = eval(report.read_text())
    assert "sk-ambient" not in str(variables)
    assert variables["HOME"] != os.environ["HOME"]
    assert [entry for entry in path if "site-packages" in entry and "environments" not in entry] == []


def test_a_failed_install_names_its_log_and_the_others_run(tmp_path):
    folder = framework_folder(tmp_path / "broken", requirements=["anything"])
    write(folder / "requirements.lock", "anything==1.0 --hash=not-a-hash\n")
    cache = os.environ | {"WIREARENA_CACHE": str(tmp_path / "cache")}
    done = run(tmp_path / "run", frameworks=[folder, "vanilla"], items=ITEMS[:1], expect=1, env=cache)
    [log] = [log for log in (tmp_path / "cache").rglob("*.log") if str(log) in done.trials[0]["cause"]]
    assert "broken" in done.trials[0]["cause"]
    assert "error" in log.read_text()
    assert [trial["outcome"] for trial in done.trials] == ["harness_error", "passed"]


@pytest.mark.parametrize(
    ("ending", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_leaves_no_process_and_resumes(tmp_path, ending, status):
    stuck, out = tmp_path / "stuck", tmp_path / "run"
    once = f"'15%' in job.input and not os.path.exists({str(stuck)!r})"
    folder = framework_folder(
        tmp_path / "slow", f"if {once}: subprocess.run('touch {stuck}; sleep 99', shell=True)"
    )
    command = [*ARENA, "run", "--runtime=local", f"--framework={folder}", "--arena=tool_use", f"--out={out}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        while not stuck.exists() and process.poll() is None:
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
        assert process.wait(30) == status
        assert "Traceback" not in process.stderr.read()
    _, alive = psutil.wait_procs(children, timeout=5)
    assert len(children) >= 3
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    before = trials_of(out)
    arena("run", "--resume", out)
    after = trials_of(out)
    assert (len(before), after[:2]) == (2, before)
    assert figures(after) == figures(run(tmp_path / "whole", frameworks=[folder], arenas=["tool_use"]).trials)


def test_a_run_is_never_overwritten_or_mixed(tmp_path):
    shop = write(tmp_path / "shop.yaml", SHOP)
    done = run(tmp_path / "run", arenas=[shop])
    again = ["run", "--framework=vanilla", "--arena", shop, "--out", done.folder]
    assert "already holds a run" in arena(*again, expect=2).stderr
    assert "is not empty" in arena(*again[:-1], tmp_path, expect=2).stderr
    assert "started with repeat 1" in arena(*again, "--repeat=2", "--resume", expect=2).stderr
    arena(*again, "--resume")
    write(shop, SHOP.replace("17", "18"))
    assert "contents have changed" in arena(*again, "--resume", expect=2).stderr
    assert trials_of(done.folder) == done.trials


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--framework=langraph"], "Did you mean 'langgraph'?"),
        (["run", "--arena=tooluse"], "Did you mean 'tool_use'?"),
        (["run", "--arena=tool_use", "--item=tool01"], "Did you mean 'tool-01'?"),
        (["run", "--arena=missing.yaml"], "missing.yaml: No such file"),
        (["run", "--resume"], "no run under"),
        (["report", "nowhere"], "nowhere is not a run"),
        (["reprot"], "Did you mean 'report'?"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(tmp_path, arguments, message):
    assert message in arena(*arguments, expect=2, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []
