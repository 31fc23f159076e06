import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["support.stored_runs"]

# A shell starts background jobs with Ctrl-C ignored, and the processes under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def outside_data():
    folder = os.environ.get("WIREARENA_TEST_DATA")
    assert folder and Path(folder).is_dir(), "Name the data folder: make test-data DATA=FOLDER"
    return Path(folder)


@pytest.fixture(autouse=True)
def _no_ambient_keys(monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
