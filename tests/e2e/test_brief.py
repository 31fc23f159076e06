"""`arena run --brief`, which `make bench` calls."""

import subprocess

from support import arena, framework_folder
from support.reports import LONGER_PROMPT


def test_it_brings_the_baseline_and_prints_one_screen_whose_commands_work(tmp_path):
    wordy = framework_folder(tmp_path / "wordy", LONGER_PROMPT)
    done = arena("run", "--brief", "--runtime=local", "--framework", wordy, "--out", tmp_path / "a run")
    lines = done.stdout.splitlines()
    assert len(lines) <= 40
    ratios = {line.split()[0]: line.split()[1] for line in lines if line.startswith(("vanilla ", "wordy "))}
    assert ratios["vanilla"] == "1.0x" != ratios["wordy"]
    commands = [line.partition(":")[2] for line in lines if line.startswith(("One trial:", "Every table:"))]
    assert len(commands) == 2
    for command in commands:
        assert subprocess.run(command, shell=True, capture_output=True, check=True).stdout
