"""What can be checked without an engine."""

import asyncio
import contextlib
import ipaddress
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import yaml
from support import ROOT, arena, write

from arena.cli.containers.orchestrator_service import needing_an_image
from arena.errors import InputError
from arena.frameworks import BUILT_IN, load_framework
from arena.runtimes.containers.images import worker_recipe
from arena.runtimes.containers.layout import proxy_settings
from arena.runtimes.containers.loopback import LoopbackRelays
from arena.runtimes.containers.stack import StackFromHost, StackFromInside
from arena_worker.container.fingerprint import worker_fingerprint


def test_compose_yaml_has_every_framework():
    written = subprocess.check_output([sys.executable, ROOT / "images/write_compose.py"], text=True)
    assert (ROOT / "compose.yaml").read_text() == written, "Run `make compose`."


@pytest.mark.parametrize(
    ("name", "matters"),
    [("adapter.py", True), ("requirements.lock", True), ("prompts/a.txt", True), (".env", False)],
)
def test_the_fingerprint_covers_what_goes_into_an_image(tmp_path, name, matters):
    folder = shutil.copytree(BUILT_IN / "smolagents", tmp_path / "copy")
    before = worker_fingerprint(folder)
    write(folder / name, "changed")
    assert (worker_fingerprint(folder) != before) == matters
    assert (folder / name in worker_recipe(load_framework(str(folder))).files.values()) == matters


def test_an_image_holds_the_adapters_that_it_imports_and_no_others():
    files = worker_recipe(load_framework("smolagents_code")).files
    assert {name.split("/")[3] for name in files if "/frameworks/" in name} == {
        "smolagents",
        "smolagents_code",
    }


def test_with_no_engine_docker_is_refused_and_the_default_is_local(tmp_path):
    env = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/none"}
    selection = ["run", "--framework=vanilla", "--arena=tool_use", "--item=tool-01", f"--out={tmp_path}/run"]
    refused = arena(*selection, "--runtime=docker", env=env, expect=2)
    assert "No Docker engine answers" in refused.stderr
    assert "--runtime local" in refused.stderr
    assert not (tmp_path / "run").exists()
    assert arena(*selection, env=env).stdout.startswith("Runtime: local.")


@pytest.mark.parametrize(
    ("arguments", "refused"),
    [
        ("--framework all --framework=vanilla --workers 2 --arena mine.yaml", []),
        (
            "--framework smolagents@1.24.0 --framework=./mine",
            ["--framework smolagents@1.24.0", "--framework ./mine"],
        ),
        ("--with openai==2.0.0 --lock=uv.lock --as-of 2026-01-01", ["--with", "--lock", "--as-of"]),
        ("--framework ./mine --runtime local", []),
    ],
)
def test_inside_the_stack_only_its_own_frameworks_run(arguments, refused):
    assert needing_an_image(arguments.split()) == refused


def test_inside_the_stack_a_loopback_upstream_is_refused():
    relays = LoopbackRelays(StackFromInside(), ())
    assert relays.route("https://provider.example/v1") == "https://provider.example/v1"
    with pytest.raises(InputError, match="localhost is not this machine"):
        relays.route("http://localhost:8080/v1")


def test_a_gateway_gets_the_hosts_proxy_but_not_for_plain_http(monkeypatch):
    monkeypatch.setattr(os, "environ", {"HTTPS_PROXY": "http://a", "HTTP_PROXY": "http://b", "no_proxy": "c"})
    assert proxy_settings() == {"WIREARENA_HTTPS_PROXY": "http://a", "WIREARENA_NO_PROXY": "c"}
    gateway = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["gateway"]
    assert gateway["environment"]["WIREARENA_HTTPS_PROXY"] == "${https_proxy:-${HTTPS_PROXY:-}}"


def test_a_rootless_engine_is_given_an_address_that_answers_only_this_machine():
    engine = SimpleNamespace(info=lambda: {"SecurityOptions": ["name=seccomp", "name=rootless"]})

    async def greet(_, writer):
        writer.write(b"hello")
        writer.close()

    async def heard():
        async with await asyncio.start_server(greet, "127.0.0.1") as server:
            with contextlib.closing(LoopbackRelays(StackFromHost(engine, ""), ())) as relays:
                url = urlsplit(relays.route(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"))
                assert not ipaddress.ip_address(url.hostname).is_loopback
                replies = []
                for source in (url.hostname, "127.0.0.1"):
                    reader, writer = await asyncio.open_connection(
                        url.hostname, url.port, local_addr=(source, 0)
                    )
                    replies.append(await reader.read())
                    writer.close()
                return replies

    assert asyncio.run(heard()) == [b"hello", b""]
