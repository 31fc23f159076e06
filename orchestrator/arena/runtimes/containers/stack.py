"""Finds a stack's Redis and gateways: from the host through the engine, or from inside by name."""

import io
import os
import socket
import tarfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import docker

from arena.errors import HarnessError
from arena.runtimes.containers.daemon import engine_errors
from arena.runtimes.containers.layout import CONTROL_KEYS, FRAMEWORK, GATEWAY_PORT, PROJECT, REDIS_PORT, ROLE

Container = dict[str, Any]  # as the engine lists it
_FOLDER = f"{PROJECT}.working_dir"


@dataclass(frozen=True)
class GatewayAddress:
    url: str  # for the orchestrator, and for workers on other hosts
    inner_url: str  # for workers on the stack's network


class Stack(Protocol):
    """Addresses change when a container restarts, so ask again after a failure. Raises HarnessError."""

    def secret(self, name: str) -> str: ...

    def redis_address(self) -> str: ...

    def gateways(self) -> list[GatewayAddress]: ...

    def shared_network(self) -> tuple[str, list[str]]:
        """The run's address on a network that it shares with the gateways, and theirs."""


class StackFromInside:
    def secret(self, name: str) -> str:
        return (CONTROL_KEYS / name).read_text()

    def redis_address(self) -> str:
        return f"redis:{REDIS_PORT}"

    def gateways(self) -> list[GatewayAddress]:
        urls = (f"http://{address}:{GATEWAY_PORT}" for address in self._gateway_addresses())
        return [GatewayAddress(url, url) for url in urls]

    def shared_network(self) -> tuple[str, list[str]]:
        return socket.gethostbyname(socket.gethostname()), self._gateway_addresses()

    def _gateway_addresses(self) -> list[str]:
        try:
            return sorted(socket.gethostbyname_ex("gateway")[2])
        except OSError:
            return []


class StackFromHost:
    def __init__(self, client: docker.DockerClient, label: str) -> None:
        self._client = client
        self._label = label

    def containers(self, role: str) -> list[Container]:
        with engine_errors("list containers"):
            return list(self._client.api.containers(filters={"label": [self._label, f"{ROLE}={role}"]}))

    def has_worker(self, framework: str) -> bool:
        return any(found["Labels"].get(FRAMEWORK) == framework for found in self.containers("worker"))

    def secret(self, name: str) -> str:
        return self._secrets[name]

    def worker_password(self, framework: str) -> str:
        return self._read(f"/keys/workers/{framework}")["redis"]

    def redis_address(self) -> str:
        if address := _published(self._redis(), REDIS_PORT):
            return address
        raise HarnessError("The stack's Redis publishes no port.")

    def gateways(self) -> list[GatewayAddress]:
        return [
            GatewayAddress(f"http://{published}", f"http://{inner}:{GATEWAY_PORT}")
            for found in self.containers("gateway")
            if (published := _published(found, GATEWAY_PORT))
            and (inner := _network(found, "workers").get("IPAddress"))
        ]

    def workers_network(self) -> str:
        return str(_network(self._redis(), "workers")["NetworkID"])

    def shared_network(self) -> tuple[str, list[str]]:
        ends = [_network(found, "outside") for found in self.containers("gateway")]
        return _network(self._redis(), "outside")["Gateway"], [end.get("IPAddress", "") for end in ends]

    def is_rootless(self) -> bool:
        with engine_errors("describe itself"):
            return "name=rootless" in (self._client.info().get("SecurityOptions") or [])

    def _redis(self) -> Container:
        for found in self.containers("redis"):
            return found
        raise HarnessError("The stack's Redis is not running.")

    @cached_property
    def _secrets(self) -> dict[str, str]:
        secrets = self._read(str(CONTROL_KEYS))
        if not (secrets.get("gateway") and secrets.get("redis")):
            raise HarnessError("The stack's Redis has not made its secrets.")
        return secrets

    def _read(self, folder: str) -> dict[str, str]:
        with engine_errors(f"read {folder} in the stack's Redis"):
            chunks, _ = self._client.api.get_archive(self._redis()["Id"], folder)
            content = b"".join(chunks)
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            files = ((member.name, archive.extractfile(member)) for member in archive)
            return {Path(name).name: file.read().decode() for name, file in files if file}


def compose_project(client: docker.DockerClient) -> str | None:
    """The running stack that COMPOSE_PROJECT_NAME names, or else that was started in or above this folder."""
    with engine_errors("list containers"):
        running = [found["Labels"] for found in client.api.containers(filters={"label": [ROLE, PROJECT]})]
    # An image that Compose built may carry a project's label, but only its containers have a folder.
    folders = {labels[PROJECT]: labels[_FOLDER] for labels in running if _FOLDER in labels}
    if named := os.environ.get("COMPOSE_PROJECT_NAME"):
        return named if named in folders else None
    here = (name for name, folder in folders.items() if Path.cwd().is_relative_to(Path(folder).resolve()))
    return min(here, default=None)


def _published(container: Container, port: int) -> str | None:
    for binding in container["Ports"]:
        if binding["PrivatePort"] == port and "PublicPort" in binding and ":" not in binding["IP"]:
            return f"{binding['IP']}:{binding['PublicPort']}"
    return None


def _network(container: Container, name: str) -> dict[str, Any]:
    networks = container["NetworkSettings"]["Networks"]
    return next((end for full_name, end in networks.items() if full_name.endswith(f"_{name}")), {})
