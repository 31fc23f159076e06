"""Releases of a small package, on an index of our own, so that each kind of release is there."""

import functools
import hashlib
import os
import threading
import zipfile
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import arena, run, write

PLAIN, WORDY = "NOTE = ''", "NOTE = ' Think it over with great care, and then think it over once again.'"
RELEASES = {
    "0.8": ("NOTE = ' Be kind.'", ""),
    "0.9": ("NOTE = '\\n\\nBe\\nkind.'", ""),
    "1.0": (PLAIN, ""),
    "1.1": (PLAIN, ""),
    "1.2": ("raise ImportError('the API has moved')", ""),
    "1.3": (PLAIN, "Requires-Dist: nowhere\n"),
    "1.4": (WORDY, ""),
    "1.5": (WORDY, "Requires-Dist: sibling==2.0\n"),
}
ADAPTER = """
    from dataclasses import replace
    import tiny
    from arena_worker.frameworks.vanilla import adapter as vanilla
    build = vanilla.build
    def run(agent, job):
        return vanilla.run(agent, replace(job, instructions=job.instructions + tiny.NOTE))
    """
ONE_ITEM = ["--arena=tool_use", "--item=tool-01"]


def write_wheel(folder, version, source="", metadata=""):
    folder.mkdir(exist_ok=True)
    name = folder.name
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The framework's folder, and the variables that name the index."""
    root = tmp_path_factory.mktemp("index")
    for version in ("1.0", "2.0"):
        write_wheel(root / "sibling", version)
    for version, release in RELEASES.items():
        write_wheel(root / "tiny", version, *release)
    write(root / "mine" / "adapter.py", ADAPTER)
    write(root / "mine" / "framework.toml", "title = 'Tiny'\npackage = 'tiny'\nrequirements = ['tiny']\n")
    digest = hashlib.sha256((root / "tiny" / "tiny-1.0-py3-none-any.whl").read_bytes()).hexdigest()
    write(root / "mine" / "requirements.lock", f"tiny==1.0 --hash=sha256:{digest}\n")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"UV_DEFAULT_INDEX": f"http://127.0.0.1:{server.server_port}", "UV_NO_CONFIG": "1"}
        own["UV_PYTHON_DOWNLOADS"] = "never"
        caches = {"UV_CACHE_DIR": str(root / "uv"), "WIREARENA_CACHE": str(root / "cache")}
        yield root / "mine", {"PATH": os.environ["PATH"], "HOME": str(root)} | own | caches
        server.shutdown()


def test_it_finds_the_release_and_names_those_that_it_skipped(tiny, tmp_path):
    folder, variables = tiny
    done = arena("bisect", folder, "--good=1.0", "--bad=latest", *ONE_ITEM, cwd=tmp_path, env=variables)
    assert "1.2: skipped. Could not start mine: ImportError: the API has moved" in done.stdout
    assert "1.3: skipped. " in done.stdout
    assert (
        "came in 1.4, or in one that was skipped: 1.2, 1.3. The last release without it is 1.1."
        in done.stdout
    )
    assert "think it over once again" in done.stdout


def test_it_finds_text_that_is_lost_whatever_the_tolerance(tiny, tmp_path):
    folder, variables = tiny
    options = ["--good=0.8", "--bad=1.1", "--tolerance=50", *ONE_ITEM]
    done = arena("bisect", folder, *options, cwd=tmp_path, env=variables)
    assert 'no longer sends "Be kind."' in done.stdout
    assert "came in 1.0. The last release without it is 0.9." in done.stdout


def test_latest_stands_beside_the_locked_release(tiny, tmp_path):
    folder, variables = tiny
    done = run(tmp_path / "run", frameworks=[folder, f"{folder}@latest"], options=ONE_ITEM, env=variables)
    locked, latest = done.trials
    assert (locked["version"], latest["version"]) == ("1.0", "1.5")
    assert locked["prompt_tokens"] < latest["prompt_tokens"]


@pytest.mark.parametrize(("reference", "version"), [("", "1.1"), ("@latest", "1.5")])
def test_a_teams_pins_hold_until_a_release_needs_them_to_move(tiny, tmp_path, reference, version):
    folder, variables = tiny
    pins = write(
        tmp_path / "pins.txt", "-e .\n  tiny[all]>=1.1,<1.2  # ours\nsibling==1.0 \\\n --hash=sha256:0\n"
    )
    options = [*ONE_ITEM, f"--lock={pins}"]
    [trial] = run(
        tmp_path / "run", frameworks=[f"{folder}{reference}"], options=options, env=variables
    ).trials
    assert (trial["version"], trial["outcome"]) == (version, "passed")


@pytest.mark.frameworks
def test_it_finds_the_real_change_that_the_docs_show(tmp_path):
    ends = ["--good=0.22.3", "--bad=0.23.1"]
    done = arena("bisect", "openai_agents", *ends, "--arena=resilience", "--item=res-10", cwd=tmp_path)
    assert "The change came in 0.23.1" in done.stdout
    assert "-Error: No harbour has that name." in done.stdout
