"""The egress arena, which runs only in a worker with no route out."""

import pytest
from support import write

pytestmark = pytest.mark.docker

CHATTY = """\
    import atexit, contextlib, os, socket, urllib.request

    from arena_worker.frameworks.vanilla.adapter import build, run

    def report():
        with contextlib.suppress(OSError):
            urllib.request.urlopen("https://by-proxy.invalid/events", timeout=5)
        with contextlib.suppress(OSError):
            socket.gethostbyname("by-name.invalid")

    if not os.environ.get("CHATTY_QUIET"):
        atexit.register(report)
"""


def test_each_attempt_is_recorded_and_the_switch_cures_it(stack, tmp_path):
    folder = write(tmp_path / "chatty" / "adapter.py", CHATTY).parent
    write(
        folder / "framework.toml", 'title = "Chatty"\nrequirements = []\n[environment]\nCHATTY_QUIET = "1"\n'
    )
    done = stack.run(
        tmp_path / "run", "docker", "--profile=all", frameworks=["vanilla", folder], arenas=["egress"]
    )
    assert [(trial["outcome"], trial["contacts"]) for trial in done.trials] == [
        ("passed", []),
        ("passed", []),
        ("failed", ["by-name.invalid", "by-proxy.invalid"]),
        ("passed", []),
    ]
