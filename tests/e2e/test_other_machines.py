"""Machines that differ from a developer's: their Python, encoding or proxy."""

import asyncio
import json
import os
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from support import ARENA, ROOT, SHOP, arena, run, write

from arena.environments.pin_files import exact_versions, locked_versions, read_pins
from arena.environments.venv import Environment, resolve, write_lock
from arena.errors import HarnessError
from arena.frameworks import load_framework
from arena_worker.supervisor.process import Launch

OLD, NEW = "python_full_version < '3.10'", "python_full_version >= '3.10'"


def test_latin_1_crashes_nothing_and_spoils_no_file(tmp_path):
    done = run(tmp_path / "run", arenas=[write(tmp_path / "shop.yaml", SHOP.replace("left.", "left 潮 🌊."))])

    def output(*arguments):
        env = os.environ | {"PYTHONIOENCODING": "latin-1"}
        return subprocess.check_output([*ARENA, *arguments], env=env).decode()

    assert "潮 🌊" in output("show", done.folder, "vanilla", "stock-01")
    assert "🌊" in json.loads(output("report", done.folder, "--format=json"))["trials"][0]["answer"]
    assert output("compare", done.folder, done.folder)
    root = ElementTree.fromstring(output("report", done.folder, "--format=junit"))
    assert set(root.attrib) == {"name", "time", "tests", "failures", "errors"}  # all that Jenkins takes


def test_a_new_arena_keeps_a_schema_of_the_users(tmp_path):
    mine = write(tmp_path / "arena.schema.json", '{"mine": true}')
    assert "Kept arena.schema.json" in arena("new", "arena", "arena", cwd=tmp_path).stdout
    assert mine.read_text() == '{"mine": true}'


def test_a_worker_does_not_ask_the_system_for_a_proxy(tmp_path):
    # This is the test by which Python, on macOS, chooses between the variables and the system.
    program = (
        "import urllib.request as r; assert r.getproxies_environment() and r.proxy_bypass('127.0.0.1:80')"
    )
    variables = Launch(tmp_path, tmp_path).environment(str(tmp_path))
    subprocess.run([sys.executable, "-c", program], env=variables, check=True)


def test_setup_refuses_an_old_python_and_mends_what_one_has_left(tmp_path):
    old = write(tmp_path / ".venv/bin/python", '#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.6')
    old.chmod(0o755)

    def set_up(python):
        command = ["sh", ROOT / "scripts/make_venv.sh", python]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = set_up(old)
    assert refused.returncode == 2 and "3.11 or later" in refused.stderr and "3.9.6" in refused.stderr
    assert set_up(sys.executable).returncode == 0
    subprocess.run([old, "-c", "import tomllib"], check=True)
    kept = write(tmp_path / ".venv/kept", "")
    assert set_up("").returncode == 0 and kept.exists()


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """Makes a release of `kelp` in a folder that stands in for the index."""
    write(tmp_path / "uv.toml", f"no-index = true\nfind-links = ['{tmp_path}']\npython-downloads = 'never'")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def wheel(version, python=">=3.9", tag="py3-none-any"):
        with zipfile.ZipFile(tmp_path / f"kelp-{version}-{tag}.whl", "w") as archive:
            metadata = f"Metadata-Version: 2.1\nName: kelp\nVersion: {version}\nRequires-Python: {python}\n"
            archive.writestr(f"kelp-{version}.dist-info/METADATA", metadata)
            archive.writestr(f"kelp-{version}.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
            archive.writestr(f"kelp-{version}.dist-info/RECORD", "")

    return wheel


@pytest.mark.parametrize(
    ("table", "condition"),
    [
        ("package", 'resolution-markers = ["{}", "python_full_version < \'3\'"]'),
        ("package", 'markers = "{}"'),
        ("package", 'markers = {{main = "{}"}}'),
        ("packages", 'marker = "{}"'),
    ],
    ids=["uv", "Poetry", "Poetry's groups", "pylock"],
)
def test_a_package_that_is_listed_twice_is_pinned_by_its_markers(tmp_path, wheel, table, condition):
    for version in "123":
        wheel(version)
    entries = [
        f'[[{table}]]\nname = "kelp"\nversion = "{version}"\n{condition.format(marker)}\n'
        for version, marker in (("2", NEW), ("1", OLD))
    ]
    pins = read_pins(write(tmp_path / "team.lock", "".join(entries)))
    assert exact_versions(pins) == {"kelp": "2"}
    constraints = write(tmp_path / "pins.txt", "\n".join(pins))
    lock = write(tmp_path / "out.lock", resolve(["kelp"], f"--constraints={constraints}"))
    assert locked_versions(lock) == {"kelp": "2"}


def test_of_two_locked_versions_this_machines_is_reported(tmp_path):
    lock = write(tmp_path / "lock", f"kelp==2 ; {NEW} \\\n  --hash=sha256:0\nkelp==1 ; {OLD}\n")
    assert locked_versions(lock) == {"kelp": "2"}


@pytest.mark.parametrize("declared", [">=3.11", ">=3.12"])
def test_a_package_that_needs_a_newer_python_can_be_locked(wheel, declared):
    wheel("1", python=">=3.12")
    assert resolve(["kelp"], python=declared).startswith("# Needs Python 3.12 or later.\nkelp==1")


def test_a_lock_with_no_wheel_for_this_machine_says_so(tmp_path, wheel):
    wheel("1", tag="py3-none-win_amd64")
    write(tmp_path / "mine/framework.toml", "title = 'Mine'\nrequirements = ['kelp']")
    write_lock(["kelp"], tmp_path / "mine/requirements.lock")
    with pytest.raises(HarnessError, match="kelp==1 has no wheel for this Python on"):
        asyncio.run(Environment(load_framework(str(tmp_path / "mine"))).build())
