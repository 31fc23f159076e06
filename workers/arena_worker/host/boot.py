"""Starts the host in a framework's environment: `python -P boot.py FRAMEWORK_FOLDER`.

Only this package is made importable. Putting its parent on the path would, in an installed copy,
let the orchestrator's dependencies into the framework's environment.
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location("arena_worker", Path(__file__).parents[1] / "__init__.py")
    assert spec
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)

    from arena_worker.host import loop

    loop.main(Path(sys.argv[1]))
