"""Runs strict mypy on each adapter, against its framework's own environment."""

import asyncio
import subprocess
import sys
from pathlib import Path

from arena.environments.venv import Environment
from arena.frameworks import Framework, load_frameworks

ROOT = Path(__file__).parent.parent


def passes(framework: Framework) -> bool:
    environment = Environment(framework)
    asyncio.run(environment.build())
    print(f"{framework.name}: ", end="", flush=True)
    options = [
        f"--config-file={ROOT / 'scripts' / 'adapters.mypy.ini'}",
        f"--python-executable={environment.python}",
        f"--cache-dir={ROOT / '.mypy_cache' / environment.folder.name}",
    ]
    sources = sorted(framework.folder.glob("*.py"))
    return subprocess.run([sys.executable, "-m", "mypy", *options, *sources], cwd=ROOT).returncode == 0


if __name__ == "__main__":
    results = [passes(framework) for framework in load_frameworks(sys.argv[1:])]
    sys.exit(0 if all(results) else 1)
