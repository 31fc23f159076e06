"""The harness's own CPU for a two-call trial, beside Inspect AI's for the same agent.

A harness's share is the CPU of all its processes, less that of the agent in a bare loop against a trivial
server. Each figure is the difference between a long run and a short one, so start-up is left out.
"""

import asyncio
import json
import tempfile
from collections.abc import Callable
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread

from measuring import LOCAL_RUN, measured

import arena_worker
from arena.arenas import load_arena
from arena.environments.venv import Environment, resolve
from arena.frameworks import Framework, load_framework
from arena.records import Entry, Settings
from arena.trials.task import Task
from arena.trials.trial import Trial

INSPECT = "inspect-ai==0.3.299"
ITEM, ROUNDS, SHORT = "tool-01", 3, 20

CpuOf = Callable[[int, str], float]  # of so many trials, given an empty folder


class TrivialServer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"]))
        function = {"name": "calculator", "arguments": '{"expression":"347 * 29"}'}
        calls = {"tool_calls": [{"id": "a", "type": "function", "function": function}]}
        message = {"role": "assistant"} | (
            {"content": "It is 10063."} if b"tool_call_id" in request else calls
        )
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        reply = {"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}
        body = json.dumps(reply | {"result": "10063", "raised": False}).encode()
        head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
        self.wfile.write(head % len(body) + body)


def in_wirearena(framework: Framework) -> CpuOf:
    command = [
        *LOCAL_RUN,
        f"--framework={framework.name}",
        "--arena=tool_use",
        f"--item={ITEM}",
        "--workers=1",
    ]
    return lambda trials, folder: measured(*command, f"--repeat={trials}", f"--out={folder}").cpu_seconds


def in_a_loop(kind: str, framework: Framework, url: str) -> CpuOf:
    """With a worker's variables, so that only the harness differs."""
    environment, arena = Environment(framework), load_arena("tool_use")
    asyncio.run(environment.build())
    task = Task(arena, next(item for item in arena.items if item.id == ITEM), Settings())
    job = Trial(Entry(framework=framework.name), framework.declaration, task, 0).job(url).to_json().decode()
    command = [environment.python, Path(__file__).with_name("agent_loop.py"), kind, framework.name, job]
    path = {"PYTHONPATH": str(Path(arena_worker.__file__).parent.parent)}
    return lambda trials, home: (
        measured(*command, trials, cwd=home, env=environment.launch.environment(home) | path).cpu_seconds
    )


def with_inspect(framework: Framework, folder: Path) -> Framework:
    requirements = [*framework.declaration.requirements, INSPECT]
    lock = resolve(requirements, keeping=framework.lock_file.read_text("utf-8"))
    (folder / "requirements.lock").write_text(lock, "utf-8")
    return replace(framework, folder=folder)


def milliseconds_each(cpu_of: CpuOf, trials: int) -> float:
    with tempfile.TemporaryDirectory() as short, tempfile.TemporaryDirectory() as long:
        return (cpu_of(SHORT + trials, long) - cpu_of(SHORT, short)) * 1000 / trials


def main(url: str, scratch: Path) -> None:
    vanilla, agents = load_framework("vanilla"), load_framework("openai_agents")
    cases = {
        ("vanilla", "bare"): (in_a_loop("bare", vanilla, url), 2000),
        ("vanilla", "wirearena"): (in_wirearena(vanilla), 2000),
        ("openai_agents", "bare"): (in_a_loop("bare", agents, url), 600),
        ("openai_agents", "wirearena"): (in_wirearena(agents), 600),
        ("openai_agents", INSPECT): (in_a_loop("inspect", with_inspect(agents, scratch), url), 200),
    }
    for cpu_of, _ in cases.values():  # the first start compiles bytecode
        cpu_of(1, tempfile.mkdtemp(dir=scratch))
    rounds = [{name: milliseconds_each(*case) for name, case in cases.items()} for _ in range(ROUNDS)]
    print(f"{'CPU ms for a two-call trial':<40}{'in all':>8}{'harness':>9}")
    shares = {}
    for agent, harness in cases:
        total = median(each[agent, harness] for each in rounds)
        shares[harness] = median(each[agent, harness] - each[agent, "bare"] for each in rounds)
        print(f"  {f'{agent}, {harness}':<38}{total:8.2f}{shares[harness]:9.2f}")
    print(f"  That is {shares['wirearena'] / shares[INSPECT]:.3f} of Inspect AI's. The goals: 5 ms, and 0.1.")


if __name__ == "__main__":
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), TrivialServer) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        Thread(target=server.serve_forever, daemon=True).start()
        main(f"http://127.0.0.1:{server.server_port}", Path(folder))
