"""What a framework takes on disk, and in a worker that has just started."""

import csv
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import psutil


def installed_packages(environment: Path) -> dict[str, str]:
    """Every installed package's version, and Python's."""
    site_packages = _site_packages(environment)
    versions = {found.name: found.version for found in distributions(path=[str(site_packages)])}
    versions["python"] = site_packages.parent.name.removeprefix("python")
    return dict(sorted(versions.items()))


def measure(environment: Path, pid: int) -> dict[str, Any]:
    """The worker must have run no job yet, and its bytecode must have been compiled before it started."""
    worker = psutil.Process(pid)
    times = worker.cpu_times()
    records = list(_site_packages(environment).glob("*.dist-info/RECORD"))
    return {
        "packages": len(records),
        "installed_bytes": sum(map(_recorded_bytes, records)),
        "import_seconds": round(times.user + times.system, 2),
        "memory_bytes": worker.memory_info().rss,
    }


def _recorded_bytes(record: Path) -> int:
    """Leaves bytecode out: a record gives it no size."""
    return sum(int(row[2] or 0) for row in csv.reader(record.read_text("utf-8").splitlines()))


def _site_packages(environment: Path) -> Path:
    return next(environment.glob("lib/python*/site-packages"))
