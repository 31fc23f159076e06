import json
import urllib.request

import pytest
import yaml

from arena.arenas.builtin import built_in_path
from support import framework_folder, run, serving, write
from support.reports import DROPS_AN_ANSWER, HOSTILE_ARENA, LONGER_PROMPT, doctored


@pytest.fixture(scope="session")
def good(tmp_path_factory):
    return doctored(tmp_path_factory.mktemp("good"))


@pytest.fixture(scope="session")
def pair(tmp_path_factory):
    """vanilla beside a wordy framework that drops an answer, on the arenas that have charts."""
    folder = tmp_path_factory.mktemp("pair")
    wordy = framework_folder(folder / "wordy", f"{LONGER_PROMPT}; {DROPS_AN_ANSWER}")
    arenas = ["tool_use", "resilience", "growth", "delegation", "transport", "durable_state"]
    skipped = ("growth-long", "growth-unknown-model", "forward", "unused", "net-hang", "net-retry")
    ids = [item["id"] for name in arenas for item in yaml.safe_load(built_in_path(name).read_text())["items"]]
    items = [id for id in ids if not id.startswith(skipped) and (id == "durable-01" or "durable" not in id)]
    return run(folder / "run", frameworks=["vanilla", wordy], arenas=arenas, items=items, expect=None)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    arena = write(folder / "hostile.yaml", json.dumps(HOSTILE_ARENA))
    return run(folder / "run", frameworks=["vanilla", framework_folder(folder / "twin")], arenas=[arena])


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """Makes a run as `arena serve` records it, of one request for each prompt."""

    def record(*prompts):
        folder = tmp_path_factory.mktemp("served") / "run"
        with serving("--out", folder) as url:
            for prompt in prompts:
                body = {"model": "gpt-4.1-mini", "messages": [{"role": "user", "content": prompt}]}
                request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode())
                urllib.request.urlopen(request).close()
        return folder

    return record
