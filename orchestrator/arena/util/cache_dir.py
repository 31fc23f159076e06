"""Where environments, and what was measured of them, are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("WIREARENA_CACHE") or platformdirs.user_cache_dir("wirearena")).absolute()
