import os
import signal
from collections import defaultdict
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.stored_runs"]

# Asked about a Python that it lacks, uv would fetch one, or wait long where it cannot.
os.environ["UV_PYTHON_DOWNLOADS"] = "never"

# Runs that take long to make, and that several files read.
COSTLY_FIXTURES = {"baseline_run", "pair"}

# A shell starts background jobs with Ctrl-C ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    """Keeps a file's tests on one worker, with every other file that uses the same costly fixture."""
    costly = defaultdict(set)
    for item in items:
        costly[item.path] |= COSTLY_FIXTURES.intersection(item.fixturenames)
    for item in items:
        if not (item.get_closest_marker("xdist_group") or item.get_closest_marker("docker")):
            file = f"{item.path.parent.name}.{item.path.stem}"
            item.add_marker(pytest.mark.xdist_group(min(costly[item.path], default=file)))


@pytest.fixture(scope="session", autouse=True)
def _end_the_shared_gateway():
    from support import MOCK_GATEWAY

    with MOCK_GATEWAY:
        yield


@pytest.fixture(scope="session")
def outside_data():
    folder = os.environ.get("WIREARENA_TEST_DATA")
    assert folder and Path(folder).is_dir(), "Name the data folder: make test-data DATA=FOLDER"
    return Path(folder)


@pytest.fixture(autouse=True)
def _no_ambient_keys(monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
