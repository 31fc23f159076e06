"""How the user calls this program, so that a command which it prints works as printed."""

import shlex
import shutil
import sys
from pathlib import Path


def own_command() -> str:
    called, on_path = Path(sys.argv[0]), shutil.which("arena")
    if called.name == "__main__.py":
        return shlex.join([sys.executable, "-m", "arena"])
    return (
        "arena"
        if called.name != "arena" or (on_path and called.samefile(on_path))
        else shlex.quote(str(called))
    )
