import os

from support import arena, run, write
from support.containers import manifest_of

HEAVY = """\
    import time

    from arena_worker.frameworks.vanilla.adapter import build, run

    with open({starts!r}, "a") as starts:
        starts.write("x")
    ballast = b"x" * 100_000_000
    while time.process_time() < 0.7:
        pass
"""


def test_a_footprint_is_measured_once_and_shown(tmp_path):
    starts, folder = tmp_path / "starts", tmp_path / "heavy"
    write(folder / "adapter.py", HEAVY.format(starts=str(starts)))
    write(folder / "framework.toml", 'title = "Heavy"\nrequirements = []\n')
    env = os.environ | {"WIREARENA_CACHE": str(tmp_path / "cache")}
    selection = {"frameworks": ["vanilla", folder], "arenas": ["tool_use"], "items": ["tool-01"], "env": env}

    first = manifest_of(run(tmp_path / "first", **selection).folder)["frameworks"]
    light, heavy = first["vanilla"]["footprint"], first["heavy"]["footprint"]
    assert heavy["memory_bytes"] > light["memory_bytes"] + 90e6
    assert heavy["import_seconds"] > 0.6 > light["import_seconds"]

    starts.write_text("")
    second = manifest_of(run(tmp_path / "second", **selection).folder)["frameworks"]
    assert second["heavy"]["footprint"] == heavy
    assert starts.read_text() == "x"

    rows = [line.split() for line in arena("list", "footprints", env=env).stdout.splitlines()]
    assert [
        "vanilla",
        "0",
        "0",
        f"{light['import_seconds']:.2f}",
        f"{light['memory_bytes'] / 1e6:.0f}",
    ] in rows
    assert ["crewai", "-", "-", "-", "-"] in rows
