"""The manual's commands and links."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from support import ROOT

from arena.arenas.builtin import built_in_names
from arena.cli import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These need a provider, Docker or the real frameworks, and have tests of their own.
PARSED_ONLY = {"live-and-replay.md", "containers.md"}


def prose_of(page):
    return re.sub(r"<!-- table: .*?<!-- /table -->", "", page.read_text("utf-8"), flags=re.DOTALL)


def blocks_of(page, kinds):
    return re.findall(rf"^```(?:{kinds})\n(.*?)^```", prose_of(page), re.DOTALL | re.MULTILINE)


def commands_of(page):
    fenced = "\n".join(blocks_of(page, "sh|console")).replace("\\\n", " ")
    return re.findall(r"^(?:\$ )?arena (.+)", fenced, re.MULTILINE) + re.findall(
        r"`arena ([^`]+)`", prose_of(page)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_and_option_exists_and_each_link_leads_somewhere(page):
    for line in commands_of(page):
        words, command = shlex.split(line.partition(" -- ")[0], comments=True), main
        while isinstance(command, click.Group) and words and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        options = {name for parameter in command.params for name in parameter.opts} | {"--help"}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options, line
        for name in re.findall(r"--arena ([a-z_]+)(?![\w.])", line):
            assert name in built_in_names(), line
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose_of(page)):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if blocks_of(page, "sh") and page.name not in PARSED_ONLY and page.parent.name == "docs"
    ],
    ids=lambda page: page.name,
)
def test_a_pages_shell_examples_run_in_order(page, tmp_path):
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "\n".join(blocks_of(page, "sh")).replace("arena run ", "arena run --runtime local ")
    done = subprocess.run(
        ["sh", "-ex"], input=script, cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
