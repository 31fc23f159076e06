import runpy
import shutil
from pathlib import Path

import pytest

from arena.frameworks import BUILT_IN

MUTATIONS = Path(__file__).with_name("mutations.py")


@pytest.fixture(scope="session")
def wrong_adapters(tmp_path_factory):
    """The folder of each, by its name."""
    root, folders = tmp_path_factory.mktemp("wrong"), {}
    for name in runpy.run_path(str(MUTATIONS))["MUTATIONS"]:
        folder = folders[name] = root / name
        folder.mkdir()
        shutil.copy(MUTATIONS, folder / "adapter.py")
        shutil.copy(BUILT_IN / "vanilla" / "framework.toml", folder)
    return folders
