import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def outside_data():
    folder = os.environ.get("WIREARENA_TEST_DATA")
    assert folder and Path(folder).is_dir(), "Name the data folder: make test-data DATA=FOLDER"
    return Path(folder)
