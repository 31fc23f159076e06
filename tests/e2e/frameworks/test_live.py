"""Live, replay and import with the real frameworks, and in containers."""

import pytest
from support import ROOT, arena, figures, run, trials_of
from support.live import KEY, bytes_under, calculating, live, provider

from arena.frameworks import load_frameworks

SHIPPED = ROOT / "results" / "recordings" / "smollm2"


def live_and_replayed(folder, monkeypatch, frameworks, options):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    with provider(calculating) as p:
        first = run(
            folder / "live",
            frameworks=frameworks,
            items=["tool-01"],
            options=[*live(p), "--key-env=OPENAI_API_KEY", *options],
        )
    replay = ["--mode=replay", f"--from={folder / 'live'}", *options]
    again = run(folder / "replay", frameworks=frameworks, options=replay)
    assert figures(again.trials) == figures(first.trials)
    assert all(KEY in str(seen.headers) for seen in p.seen) and KEY.encode() not in bytes_under(folder)
    return first


@pytest.mark.frameworks
def test_every_protocol_runs_live_and_replays_streamed_and_not(tmp_path, monkeypatch):
    # The stand-in provider makes native calls only.
    frameworks = [each.name for each in load_frameworks(["all"]) if each.declaration.dialect == "native"]
    options = ["--protocol=all", "--stream", "--no-stream", "--workers=1"]
    first = live_and_replayed(tmp_path, monkeypatch, frameworks, options)
    ran = [trial for trial in first.trials if trial["outcome"] != "unsupported"]
    assert [trial for trial in ran if trial["outcome"] != "passed"] == []
    assert len({trial["framework"] for trial in ran}) == len(frameworks)
    assert len({(trial["protocol"], trial["stream"]) for trial in ran}) == 6


@pytest.mark.frameworks
def test_the_shipped_recording_replays_to_its_own_outcomes(tmp_path):
    again = run(tmp_path, frameworks=["all"], options=["--mode=replay", f"--from={SHIPPED}"])
    assert figures(again.trials) == figures(trials_of(SHIPPED))
    assert len({trial["framework"] for trial in again.trials if trial["llm_calls"]}) >= 4


@pytest.mark.frameworks
def test_the_shipped_recording_runs_on_frameworks_that_it_never_met(tmp_path):
    arena("import", "recording", SHIPPED, "--out", tmp_path / "imported.yaml")
    done = run(
        tmp_path / "run", frameworks=["smolagents", "microsoft_af"], arenas=[tmp_path / "imported.yaml"]
    )
    assert len(done.trials) == 2 * len(trials_of(SHIPPED)) and all(
        trial["llm_calls"] for trial in done.trials
    )


@pytest.mark.docker
def test_live_and_replay_run_in_containers(tmp_path, monkeypatch):
    first = live_and_replayed(
        tmp_path, monkeypatch, ["vanilla"], ["--runtime=docker", "--stream", "--no-stream"]
    )
    assert [trial["outcome"] for trial in first.trials] == ["passed"] * 2
