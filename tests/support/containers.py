"""A copy of the checkout, with a Compose stack that no run outside the copy can find."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess

import docker

import support
from arena_worker.container import redis_keys
from support import wait_for

COMPOSE = shlex.split(os.environ.get("WIREARENA_COMPOSE", "docker compose"))
PACKAGES = ["gateway", "workers", "orchestrator"]
FRAMEWORKS = ["vanilla", "smolagents", "smolagents_code"]
STOCK = """\
    def stock(sku: str) -> str:
        '''Units in stock.'''
        return f"17 of {sku}"
"""
STOCK_ITEM = (
    "{id: stock, input: How many, tools: [{python: 'tools.py:stock'}], checks: [{contains: Done}], "
    "script: [{call: {tool: stock, arguments: {sku: A1}}}, {say: Done., if_heard: 17 of A1}, {say: Lost.}]}"
)


def arena_with_a_function(folder, *other_items):
    support.write(folder / "tools.py", STOCK)
    items = "".join(f"  - {item}\n" for item in [STOCK_ITEM, *other_items])
    return support.write(folder / "own.yaml", f"name: own\ninstructions: Answer.\ntools: []\nitems:\n{items}")


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        self.docker = docker.from_env(timeout=300)
        ignored = shutil.ignore_patterns("__pycache__")
        for name in [*PACKAGES, "images"]:
            shutil.copytree(support.ROOT / name, folder / name, symlinks=True, ignore=ignored)
        for name in ["compose.yaml", ".dockerignore", "pyproject.toml", "requirements.lock", "README.md"]:
            shutil.copy(support.ROOT / name, folder)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("COMPOSE_")}
        path = os.pathsep.join(str(folder / name) for name in PACKAGES)
        self.env = inherited | {"PYTHONPATH": path, "OPENAI_API_KEY": "canary-key", "ANTHROPIC_API_KEY": ""}

    def compose(self, *arguments):
        command = [*COMPOSE, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def up(self, *arguments):
        self.compose("up", "--detach", *arguments)

    def down(self):
        self.compose("down", "--volumes", "--timeout=2")

    def containers(self, service):
        labels = [f"com.docker.compose.project={self.folder.name}", f"com.docker.compose.service={service}"]
        return self.docker.containers.list(all=True, filters={"label": labels})

    def container(self, service):
        [container] = self.containers(service)
        return container

    def owned_by(self, pid):
        """The containers and networks that a run has started."""
        filters = {"label": "wirearena.owner"}
        found = self.docker.api.containers(all=True, filters=filters) + self.docker.api.networks(
            filters=filters
        )
        return [each for each in found if f":{pid}:" in each["Labels"]["wirearena.owner"]]

    def redis(self, command):
        script = f"REDISCLI_AUTH=$(cat /keys/control/redis) redis-cli --user orchestrator {command}"
        return self.container("redis").exec_run(["sh", "-c", script]).output.decode().split()

    def wait_for_workers(self, framework, count):
        pattern = redis_keys.Keys(framework, "").presence("*")

        def ready():
            names = self.redis(f"keys '{pattern}'")
            return len(names) == count and self.redis(f"mget {' '.join(names)}").count('"ready",') == count

        wait_for(ready, 300)

    def arena(self, *arguments, **options):
        return support.arena(*arguments, **{"cwd": self.folder, "env": self.env} | options)

    def run(self, out, runtime, *options, arenas=("tool_use",), **selection):
        options = [f"--runtime={runtime}", *options]
        return support.run(out, options=options, arenas=arenas, cwd=self.folder, env=self.env, **selection)

    @contextlib.contextmanager
    def running(self, out, *arguments, **options):
        command = [*support.ARENA, "run", "--runtime=docker", f"--out={out}", *map(str, arguments)]
        options = {"cwd": self.folder, "env": self.env} | options
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, **output, **options) as process:
            try:
                yield process
            finally:
                process.terminate()
