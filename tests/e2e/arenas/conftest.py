import runpy
import shutil

import pytest
from support import ROOT, run, write

from arena.frameworks import BUILT_IN

MUTATIONS = ROOT / "tests" / "support" / "mutations.py"
ARENAS = "side_effects streaming odd_replies context cache resilience batch transport"
ADAPTER = """
    import sys
    sys.path.append({tests!r})
    from support.fault_mutations import apply
    apply({name!r})
    from arena_worker.frameworks.vanilla.adapter import build, resume, run
    """


@pytest.fixture(scope="session")
def baseline(tmp_path_factory):
    """The baseline in both profiles, on every protocol, streamed and not."""
    # Many of these trials only wait, so there are more workers than cores.
    options = ["--profile=all", "--protocol=all", "--stream", "--no-stream", "--workers=6"]
    return run(tmp_path_factory.mktemp("baseline"), arenas=ARENAS.split(), options=options)


@pytest.fixture(scope="session")
def wrong_adapter(tmp_path_factory):
    """Makes the folder of the baseline with the mutation of this name."""

    def folder_of(name):
        folder = tmp_path_factory.mktemp("wrong") / name
        write(folder / "adapter.py", ADAPTER.format(tests=str(ROOT / "tests"), name=name))
        shutil.copy(BUILT_IN / "vanilla" / "framework.toml", folder)
        return folder

    return folder_of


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
