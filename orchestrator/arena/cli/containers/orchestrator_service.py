"""The orchestrator container's program: `arena`, as the owner of the folder that is mounted for it."""

import argparse
import os
import sys
from pathlib import Path
from typing import NoReturn

from arena.cli import main
from arena.frameworks import built_in_names
from arena_worker.container.fingerprint import tree_digest

BUILT_FROM = Path("/opt/wirearena")
PACKAGES = ["gateway/arena_gateway", "workers/arena_worker", "orchestrator/arena"]


def needing_an_image(arguments: list[str]) -> list[str]:
    """What a run asks for that no worker of the stack holds. There is no engine here, and no index."""
    parser = argparse.ArgumentParser(prog="arena run", add_help=False, allow_abbrev=False)
    pins = ["--with", "--lock", "--as-of"]
    for option in ["--framework", "--runtime", *pins]:
        parser.add_argument(option, dest=option, action="append", default=[])
    given = vars(parser.parse_known_args(arguments)[0])
    if given["--runtime"][-1:] == ["local"]:
        return []
    others = [name for name in given["--framework"] if name not in ["all", *built_in_names()]]
    return [f"--framework {name}" for name in others] + [option for option in pins if given[option]]


def refuse(reason: str) -> NoReturn:
    print(f"Error: {reason}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    owner = Path.cwd().stat()
    os.setgroups([])
    os.setgid(owner.st_gid)
    os.setuid(owner.st_uid)
    # The whole stack may be stale together, and then only the mounted checkout can tell.
    if any(
        Path(each).is_dir() and tree_digest(Path(each)) != tree_digest(BUILT_FROM / each) for each in PACKAGES
    ):
        refuse(
            "The images were built from other locks or code than this folder holds. "
            "Rebuild them with `docker compose up --build --detach`."
        )
    if sys.argv[1:2] == ["run"] and (asked := needing_an_image(sys.argv[2:])):
        refuse(
            f"{asked[0]}: the orchestrator service runs only the built-in frameworks, at their locked "
            f"versions ({', '.join(built_in_names())}). For any other, run `arena` on the host."
        )
    main(prog_name="arena")
