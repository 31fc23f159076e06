import shutil

import pytest
from support import ROOT, run, write

from arena.frameworks import BUILT_IN

# The mutations stay outside the adapter's folder, where an error would count as a bug of ours.
ADAPTER = """
    import sys
    sys.path.append({support!r})
    import conversation_mutations, mutations
    mutations.apply({name!r})
    from arena_worker.frameworks.vanilla.adapter import build, resume, run
    """
ARENAS = (
    "side_effects streaming odd_replies context cache resilience batch transport conversation support mcp"
)


@pytest.fixture(scope="session")
def baseline_run(tmp_path_factory):
    """The baseline in both profiles, on every protocol, streamed and not."""
    # Many of these trials only wait, so there are more workers than cores.
    options = ["--profile=all", "--protocol=all", "--stream", "--no-stream", "--workers=6"]
    return run(tmp_path_factory.mktemp("baseline"), arenas=ARENAS.split(), options=options)


@pytest.fixture(scope="session")
def wrong_adapter(tmp_path_factory):
    """Makes the folder of the baseline with the mutation of this name."""

    def folder_of(name):
        folder = tmp_path_factory.mktemp("wrong") / name
        write(folder / "adapter.py", ADAPTER.format(support=str(ROOT / "tests" / "support"), name=name))
        shutil.copy(BUILT_IN / "vanilla" / "framework.toml", folder)
        return folder

    return folder_of
