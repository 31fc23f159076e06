"""A gateway in this process, for a program that is not ours: `arena wrap` and the pytest plug-in use it."""

import contextlib
import os
import socket
import threading
from collections.abc import Iterator
from pathlib import Path

import pydantic
from fastapi import FastAPI
from msgspec.structs import replace

from arena.arena_files.problems import explain
from arena.arena_files.script import Step
from arena.arena_files.yaml_source import Place, YamlSource
from arena.errors import InputError
from arena_gateway import spec
from arena_gateway.script import ScriptedModel
from arena_gateway.server import new_server
from arena_gateway.sources.mock import MockSource
from arena_worker.job import DUMMY_KEY

_STEPS = pydantic.TypeAdapter(list[Step])


@contextlib.contextmanager
def in_background(app: FastAPI) -> Iterator[str]:
    """Yields the gateway's URL. Exchanges under way are finished before this ends."""
    server = new_server(app)
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def variables_for(url: str) -> dict[str, str]:
    """The variables by which the providers' clients, and the frameworks over them, find their provider."""
    bypass = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"]))
    return {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_BASE": f"{url}/v1",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_BASE": url,
        "NO_PROXY": bypass,
        "no_proxy": bypass,
        # Its traces would go straight to OpenAI, with the dummy key.
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
    }


DUMMY_KEYS = {"OPENAI_API_KEY": DUMMY_KEY, "ANTHROPIC_API_KEY": DUMMY_KEY}


def scripted_source(script: Path | list[object]) -> MockSource:
    """From a list of steps in the arena format, or a YAML file that holds one."""
    source = YamlSource(script) if isinstance(script, Path) else None

    def locate(place: Place) -> str:
        return source.locate(place) if source else f"step {'.'.join(map(str, place))}"

    try:
        steps = _STEPS.validate_python(source.data if source else script)
    except pydantic.ValidationError as error:
        raise InputError("\n".join(f"{locate(place)}: {cause}" for place, cause in explain(error))) from None
    for index, step in enumerate(steps):
        if step.delegate:
            raise InputError(f"{locate((index,))}: `delegate` needs an arena's roles; script the call itself")
    compiled = [_trusting(each) for step in steps for each in step.compile({}, None)]
    role = spec.RoleScript(None, "", compiled, has_tools=False)
    return MockSource(ScriptedModel(spec.TrialSpec(roles=[role], max_calls=0, max_attempts=0)))


def _trusting(step: spec.Step) -> spec.Step:
    """The program's tools are its own, so no call is known to be faulty."""
    if step.reply is None:
        return step
    return replace(
        step, reply=replace(step.reply, calls=[replace(call, fault=None) for call in step.reply.calls])
    )
