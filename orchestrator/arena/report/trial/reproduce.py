"""The command that runs one trial again."""

import shlex

from arena.arenas.builtin import built_in_path
from arena.records import Entry, Manifest, Settings, TrialKey

_CONTROLS = ("model", "temperature", "max_calls", "timeout", "deadline")


def reproduce(manifest: Manifest, trial: TrialKey) -> str | None:
    """None for a client's traffic, which wirearena did not start."""
    settings, record = manifest.settings, manifest.frameworks[trial.framework]
    if manifest.is_traffic:
        return None
    arena = trial.arena if built_in_path(trial.arena).exists() else f"{trial.arena}.yaml"
    words = ["arena", "run", "--framework", record.reference, "--arena", arena, "--item", trial.item]
    usual = Entry(framework=trial.framework, protocol=record.declaration.protocols[0])
    for name in ("variant", "profile", "protocol", "tools"):
        if getattr(trial, name) != getattr(usual, name):
            words += [f"--{name}", getattr(trial, name)]
    if settings.streams or trial.stream != record.declaration.streams[0]:  # an arena may stream unless told
        words.append("--stream" if trial.stream else "--no-stream")
    if settings.runtime == "docker":
        words += ["--runtime", "docker"]
    if settings.mode == "replay":
        return shlex.join([*words, "--mode", "replay", "--from", settings.recording or "RUN"])
    if settings.mode == "live":
        words += ["--mode", "live", "--upstream", "URL"]
    for name in _CONTROLS:
        if (value := getattr(settings, name)) != getattr(Settings(), name):
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)
