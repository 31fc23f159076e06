"""The harness's own CPU for a two-call trial: orchestrator, gateway and host.

Each figure is the difference between a long run and a short one, so start-up is left out. The host's share
is the worker's CPU less that of the same vanilla agent in a bare loop against a trivial server.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from multiprocessing import Process
from pathlib import Path

import psutil

from arena.arena_files import load_arena
from arena.frameworks import load_framework
from arena.records import Entry, Settings
from arena.tasks import Task
from arena.trials import Trial
from arena_worker.frameworks.vanilla import adapter

SHORT, LONG = 200, 3200
ITEM = "tool-01"


def cpu_of_run(trials: int) -> Counter[str]:
    """Each process's last reading. They are 10 ms apart, which is nothing over thousands of trials."""
    used: dict[tuple[int, str], float] = {}
    with tempfile.TemporaryDirectory() as folder:
        options = [
            "--runtime=local",
            "--framework=vanilla",
            "--arena=tool_use",
            f"--item={ITEM}",
            "--workers=1",
        ]
        command = [sys.executable, "-m", "arena", "run", *options, f"--repeat={trials}", f"--out={folder}"]
        orchestrator = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        watched = {"orchestrator": orchestrator}
        while orchestrator.poll() is None:
            try:
                for child in orchestrator.children() if len(watched) < 3 else []:
                    for name, mark in (("gateway", "arena_gateway"), ("worker", "boot.py")):
                        if mark in " ".join(child.cmdline()):
                            watched[name] = child
                for name, process in watched.items():
                    used[process.pid, name] = sum(process.cpu_times()[:2])
            except psutil.Error:
                watched = {"orchestrator": orchestrator}
            time.sleep(0.01)
        assert orchestrator.returncode == 0
    totals: Counter[str] = Counter()
    for (_, name), seconds in used.items():
        totals[name] += round(seconds * 1e6)
    return totals


class TrivialServer(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["content-length"]))
        call = {
            "id": "a",
            "type": "function",
            "function": {"name": "calculator", "arguments": '{"expression":"1"}'},
        }
        message = {"content": "It is 1."} if b"tool_call_id" in request else {"tool_calls": [call]}
        reply = {"choices": [{"message": message, "finish_reason": "stop"}], "result": "1", "raised": False}
        body = json.dumps(reply | {"usage": {"prompt_tokens": 1, "completion_tokens": 1}}).encode()
        self.wfile.write(b"HTTP/1.0 200 OK\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body))


def cpu_of_bare_loop(trials: int) -> float:
    arena = load_arena("tool_use")
    task = Task(arena, next(item for item in arena.items if item.id == ITEM), Settings())
    with HTTPServer(("127.0.0.1", 0), TrivialServer) as server:
        serving = Process(target=server.serve_forever, daemon=True)
        serving.start()
        trial = Trial(Entry(framework="vanilla"), load_framework("vanilla").declaration, task, 0)
        job = trial.job(f"http://127.0.0.1:{server.server_port}")
        started = time.process_time()
        for _ in range(trials):
            adapter.run(adapter.build(job), job)
        seconds = time.process_time() - started
        serving.kill()
    return seconds


def main() -> None:
    short, long = cpu_of_run(SHORT), cpu_of_run(LONG)
    each = {name: (long[name] - short[name]) / 1000 / (LONG - SHORT) for name in long}
    bare = cpu_of_bare_loop(LONG) * 1000 / LONG
    shares = {"orchestrator": each["orchestrator"], "gateway": each["gateway"], "host": each["worker"] - bare}
    print(f"{Path(__file__).name}: CPU ms for a two-call trial")
    for name, milliseconds in shares.items():
        print(f"  {name:<22}{milliseconds:6.2f}")
    print(f"  {'harness in all':<22}{sum(shares.values()):6.2f}")
    print(f"  {'the agent, bare':<22}{bare:6.2f}")


if __name__ == "__main__":
    main()
