"""Reads a JSON baseline of this format or an earlier one."""

from pathlib import Path

import msgspec

from arena.errors import InputError
from arena.records import FORMAT_VERSION, Versioned
from arena.report.writers.baseline import Baseline
from arena.store import format1


class _Head(msgspec.Struct):
    manifest: Versioned


def read_baseline(path: Path) -> Baseline:
    try:
        text = path.read_text("utf-8-sig")
        version = msgspec.json.decode(text, type=_Head).manifest.format_version
        if version > FORMAT_VERSION:
            raise InputError(f"{path} has a format newer than this wirearena reads. Upgrade it.")
        baseline = msgspec.json.decode(text, type=Baseline)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not the output of `arena report --format json`: {error}") from None
    if strays := {trial.framework for trial in baseline.trials} - set(baseline.manifest.frameworks):
        raise InputError(f"{path} has trials of {min(strays)}, which its manifest does not list.")
    if version == 1:
        baseline.manifest = format1.migrate_manifest(baseline.manifest)
        baseline.trials = list(map(format1.migrate_score, baseline.trials))
    return baseline
