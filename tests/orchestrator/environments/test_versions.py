"""Real releases, from the package index."""

import json

import pytest
from support import arena, run, trials_of, write

from arena.frameworks import load_framework

pytestmark = pytest.mark.frameworks
ONE_ITEM = {"arenas": ["tool_use"], "items": ["tool-01"]}


def packages(done, name):
    return json.loads((done.folder / "manifest.json").read_text())["frameworks"][name]["packages"]


def test_two_versions_stand_side_by_side_and_the_resolved_lock_is_kept(tmp_path):
    done = run(tmp_path / "run", frameworks=["smolagents", "smolagents@1.24.0"], **ONE_ITEM)
    assert [(trial["version"], trial["outcome"]) for trial in done.trials] == [
        (load_framework("smolagents").version, "passed"),
        ("1.24.0", "passed"),
    ]
    assert packages(done, "smolagents@1.24.0")["smolagents"] == "1.24.0"
    assert "smolagents==1.24.0" in (done.folder / "locks" / "smolagents@1.24.0.lock").read_text()
    replay = ["run", "--mode=replay", "--runtime=local", "--from", done.folder, "--out", tmp_path / "again"]
    assert "a lock of its own" in arena(*replay, expect=2).stderr
    arena(*replay, "--trust-model-code")
    assert [trial["outcome"] for trial in trials_of(tmp_path / "again")] == ["passed", "passed"]


def test_with_and_lock_move_only_what_they_name(tmp_path):
    pins = write(tmp_path / "uv.lock", '[[package]]\nname = "Jinja2"\nversion = "3.1.4"\n')
    done = run(
        tmp_path / "run",
        frameworks=["smolagents"],
        options=["--with=rich==14.0.0", f"--lock={pins}"],
        **ONE_ITEM,
    )
    moved = {name.lower(): version for name, version in packages(done, "smolagents").items()}
    assert (moved["rich"], moved["jinja2"], moved["smolagents"]) == (
        "14.0.0",
        "3.1.4",
        load_framework("smolagents").version,
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--framework=smolagents@999"], "Could not resolve"),
        (["--framework=smolagents@newest"], "a version or `latest`"),
        (["--framework=vanilla@1"], "has no package"),
        (["--framework=smolagents", "--with=opnai==1"], "none of these frameworks depends on opnai"),
    ],
)
def test_a_bad_version_is_refused_before_anything_runs(tmp_path, arguments, message):
    assert message in arena("run", "--arena=tool_use", *arguments, cwd=tmp_path, expect=2).stderr
    assert list(tmp_path.iterdir()) == []
