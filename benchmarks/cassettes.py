"""What a cassette adds to a test, beside pytest-recording, in an environment that has both."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from servers import started

ROOT = Path(__file__).parents[1]
PEERS = ["pytest-recording==0.13.4", "vcrpy"]
ROUNDS, EMPTY_TESTS, STREAMING_TESTS, CALLS, EXCHANGES = 3, 300, 10, 20, 1000

CONFTEST = """
import json, os, pathlib

seconds = []

def pytest_runtest_logreport(report):
    if report.when == "setup":
        seconds.append(0)
    seconds[-1] += report.duration

def pytest_sessionfinish():
    pathlib.Path("seconds.json").write_text(json.dumps(seconds))
"""
TESTS = f"""
import os, httpx2, openai, pytest

TOOL = os.environ["TOOL"]
pytestmark = {{"wirearena": [pytest.mark.arena], "vcrpy": [pytest.mark.vcr]}}.get(TOOL, [])
POLICY = " ".join(f"Rule {{n}} of the shop says what to do about case {{n}}." for n in range(40))

def talk(client, topic, stream):
    messages, lengths = [{{"role": "system", "content": POLICY}}], []
    for turn in range({CALLS}):
        messages.append({{"role": "user", "content": f"Question {{turn}} on {{topic}}?"}})
        reply = client.chat.completions.create(model="gpt-4.1-mini", messages=messages, stream=stream)
        parts = [each.choices[0].delta for each in reply] if stream else [reply.choices[0].message]
        messages.append({{"role": "assistant", "content": "".join(each.content or "" for each in parts)}})
        assert messages[-1]["content"]

def client():
    # With no tool, the same bytes come from memory. What a tool adds is the time past that.
    replies = open("stream.txt", "rb").read()
    in_memory = httpx2.MockTransport(lambda _: httpx2.Response(200, content=replies))
    options = {{"transport": in_memory}} if TOOL == "none" else {{}}
    return openai.OpenAI(http_client=httpx2.Client(verify=False, **options))

@pytest.mark.parametrize("n", range({STREAMING_TESTS}))
def test_streams(n):
    talk(client(), n, stream=True)

def test_long():
    for topic in range({EXCHANGES // CALLS}):
        talk(client(), topic, stream=False)
"""
EMPTY = f"""
import os, pytest

@pytest.mark.parametrize("n", range({EMPTY_TESTS}))
@pytest.mark.usefixtures(*["arena_model"] * (os.environ["TOOL"] == "wirearena"))
def test_empty(n):
    pass

if os.environ["TOOL"] == "vcrpy":
    pytestmark = pytest.mark.vcr
"""
LOADS = {
    "wirearena": "from arena.own_agent.cassette import Cassette\n"
    "load = lambda path: Cassette(path, 'none', [], None, '').replay",
    "vcrpy": "from vcr.cassette import Cassette\nload = lambda path: Cassette.load(path=str(path))",
}
TIMED = """
import pathlib, time
began = time.perf_counter()
load(pathlib.Path("cassettes/test_agent/test_long.yaml"))
print(time.perf_counter() - began)
"""
STREAM = """
import openai
asked = {"model": "gpt-4.1-mini", "messages": [{"role": "user", "content": "Well?"}], "stream": True}
with openai.OpenAI().chat.completions.with_streaming_response.create(**asked) as reply:
    open("stream.txt", "wb").write(reply.read())
"""


class Project:
    def __init__(self, python: Path, folder: Path, url: str) -> None:
        self.python, self.folder = python, folder
        self.variables = {"TOOL": folder.name, "HOME": str(folder), "OPENAI_API_KEY": "dummy"}
        self.variables["OPENAI_BASE_URL"] = url
        folder.mkdir()
        for name, text in {"conftest": CONFTEST, "test_agent": TESTS, "test_empty": EMPTY}.items():
            (folder / f"{name}.py").write_text(text)
        self.run("-c", STREAM)

    def run(self, *arguments: str) -> str:
        done = subprocess.run(
            [self.python, *arguments], cwd=self.folder, env=self.variables, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stdout[-3000:] + done.stderr)
        return done.stdout

    def milliseconds(self, tests: str) -> float:
        """Of the median test, with its set-up and teardown."""
        self.run("-m", "pytest", "-q", tests)
        return float(1000 * median(json.loads((self.folder / "seconds.json").read_text())))


def install(folder: Path) -> Path:
    uv, python = [sys.executable, "-m", "uv", "--quiet"], folder / "venv" / "bin" / "python"
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    packages = [str(ROOT), "openai", *PEERS, "--constraint", str(ROOT / "requirements.lock")]
    subprocess.run([*uv, "pip", "install", "--python", python, *packages], check=True)
    return python


def main(folder: Path) -> None:
    python = install(folder)
    with started("-m", "arena", "serve", "--port=0") as provider:
        bare, *tools = (Project(python, folder / name, provider.url) for name in ("none", *LOADS))
        for project, flag in zip(tools, ("--arena-record=all", "--record-mode=once"), strict=True):
            project.run("-m", "pytest", "-q", flag, "test_agent.py")
    print(f"{'':40}{'no tool':>10}{'wirearena':>12}{'vcrpy':>10}")
    for title, tests in {
        "an empty test, ms": "test_empty.py",
        f"a test of {CALLS} streamed calls, ms": "test_agent.py::test_streams",
    }.items():
        base, ours, theirs = (
            median(each.milliseconds(tests) for _ in range(ROUNDS)) for each in (bare, *tools)
        )
        print(f"{title:40}{base:10.2f}{ours - base:+12.2f}{theirs - base:+10.2f}")
    ours, theirs = (
        median(1000 * float(each.run("-c", LOADS[each.folder.name] + TIMED)) for _ in range(ROUNDS))
        for each in tools
    )
    print(f"{f'loading {EXCHANGES:,} exchanges, ms':50}{ours:12.0f}{theirs:10.0f}")
    ours, theirs = ((each.folder / "cassettes/test_agent/test_long.yaml").stat().st_size for each in tools)
    print(f"{'their file, KB':50}{ours / 1000:12.0f}{theirs / 1000:10.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
