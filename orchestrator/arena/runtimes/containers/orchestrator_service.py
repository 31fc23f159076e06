"""The orchestrator container's program: `arena`, as the owner of the folder that is mounted for it."""

import os
import sys
from pathlib import Path

from arena.cli import main
from arena_worker.fingerprint import tree_digest

BUILT_FROM = Path("/opt/wirearena")
PACKAGES = ["gateway/arena_gateway", "workers/arena_worker", "orchestrator/arena"]

if __name__ == "__main__":
    owner = Path.cwd().stat()
    os.setgroups([])
    os.setgid(owner.st_gid)
    os.setuid(owner.st_uid)
    # The whole stack may be stale together, and then only the mounted checkout can tell.
    if any(
        Path(each).is_dir() and tree_digest(Path(each)) != tree_digest(BUILT_FROM / each) for each in PACKAGES
    ):
        print(
            "Error: The images were built from other locks or code than this folder holds. "
            "Rebuild them with `docker compose up --build --detach`.",
            file=sys.stderr,
        )
        sys.exit(2)
    main(prog_name="arena")
