"""Refreshes the lock files of the named frameworks, or else of all of them and of the project itself."""

import sys
import tomllib
from pathlib import Path

from arena.environments.venv import write_lock
from arena.frameworks import load_frameworks

ROOT = Path(__file__).parent.parent


def main(names: list[str]) -> None:
    for framework in load_frameworks(names):
        if framework.declaration.requirements:
            print(f"Locking {framework.name}")
            write_lock(framework.declaration.requirements, framework.lock_file, framework.declaration.python)
    if not names:
        print("Locking wirearena")
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
        requirements = project["project"]["dependencies"] + project["dependency-groups"]["dev"]
        write_lock(requirements, ROOT / "requirements.lock")


if __name__ == "__main__":
    main(sys.argv[1:])
