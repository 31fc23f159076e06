"""Made the runs beside it: `PYTHONPATH=tests python make.py ARENA`, with the `arena` command of 38e672c."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.live import calculating, live, provider

HERE = Path(__file__).parent
RUN = ["run", "--runtime=local", "--framework=vanilla"]

with provider(calculating) as stand_in, tempfile.TemporaryDirectory() as home:
    names = ("PATH", "XDG_CACHE_HOME")
    environment = {name: os.environ[name] for name in names if name in os.environ}
    environment |= {"HOME": home, "PYTHONDONTWRITEBYTECODE": "1"}
    commands = {
        "mock": [*RUN, "--arena=resilience", "--item=res-01", "--item=res-09", "--repeat=2"],
        "live": [*RUN, "--arena=tool_use", "--item=tool-01", "--protocol=all", *live(stand_in)],
        "wrapped": ["wrap", "--mode=live", f"--upstream={stand_in.url}"],
    }
    for name, command in commands.items():
        program = ["--", sys.executable, "client.py"] if name == "wrapped" else []
        subprocess.run(
            [sys.argv[1], *command, f"--out={name}", *program], cwd=HERE, env=environment, check=True
        )
        (HERE / name / "report.html").unlink(missing_ok=True)
        report = subprocess.check_output(
            [sys.argv[1], "report", name, "--format=json"], cwd=HERE, env=environment
        )
        (HERE / f"{name}.json").write_bytes(report)
