import os
from pathlib import Path

import pytest
from support import run


@pytest.fixture(scope="session")
def whole_run(tmp_path_factory):
    """Every arena on every framework. WIREARENA_TEST_RUN names a new folder to keep it in."""
    folder = os.environ.get("WIREARENA_TEST_RUN") or tmp_path_factory.mktemp("whole") / "run"
    return run(Path(folder), frameworks=["all"], arenas=["all"], options=["--profile=all"], expect=None)
