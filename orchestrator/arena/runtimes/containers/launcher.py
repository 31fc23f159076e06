"""Builds and starts the containers that a run needs and no stack gives it, and removes them afterwards."""

import contextlib
import os
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from typing import Any

import docker
import psutil
from docker.errors import APIError, NotFound
from docker.types import Mount

from arena.errors import HarnessError
from arena.frameworks import Framework
from arena.runtimes.containers import images, layout
from arena.runtimes.containers.daemon import engine_errors
from arena.runtimes.containers.layout import OWNER, ROLE
from arena.runtimes.containers.stack import StackFromHost


class Launcher:
    """Its methods block, and may be called from several threads."""

    def __init__(self, client: docker.DockerClient, say: Callable[[str], None]) -> None:
        self._client = client
        self._say = say
        self._nonce = secrets.token_hex(4)
        self._owner = f"{socket.gethostname()}:{os.getpid()}:{self._nonce}"
        self._building = threading.Lock()  # one at a time, so that later builds find the shared layers
        self._creating = threading.Lock()
        self._used = self._closed = False

    def start_stack(self) -> StackFromHost:
        """Redis and one gateway, with no workers yet."""
        redis_image, gateway_image = self._build(images.redis_recipe()), self._build(images.gateway_recipe())
        with self._creation("start Redis and the gateway"):
            networks, name, labels = self._client.networks, f"wirearena-{self._nonce}", {OWNER: self._owner}
            outside = networks.create(f"{name}_outside", labels=labels)
            inside = networks.create(
                f"{name}_workers", internal=True, options=layout.NO_HOST_ADDRESS, labels=labels
            )
            redis = self._create(
                "redis",
                redis_image,
                network=outside.name,
                ports={f"{layout.REDIS_PORT}/tcp": ("127.0.0.1", None)},
                mounts=[Mount(str(layout.CONTROL_KEYS), None)],
                cap_add=layout.REDIS_CAPABILITIES,
            )
            gateway = self._create(
                "gateway",
                gateway_image,
                network=outside.name,
                ports={f"{layout.GATEWAY_PORT}/tcp": ("127.0.0.1", None)},
                environment=layout.proxy_settings(),
                volumes_from=[f"{redis.id}:ro"],
            )
            for role, container in (("redis", redis), ("gateway", gateway)):
                inside.connect(container, aliases=[role])
                container.start()
        return StackFromHost(self._client, f"{OWNER}={self._owner}")

    def build_worker(self, framework: Framework) -> str:
        return self._build(images.worker_recipe(framework))

    def start_workers(self, image: str, count: int, network: str, redis_url: str) -> None:
        memory = os.environ.get("WIREARENA_WORKER_MEMORY") or layout.WORKER_MEMORY
        with self._creation("start a worker"):
            for _ in range(count):
                self._create(
                    "worker",
                    image,
                    network=network,
                    dns=layout.NO_RESOLVER,
                    sysctls=layout.REUSE_PORTS,
                    mem_limit=memory,
                    memswap_limit=memory,
                    environment={"WIREARENA_REDIS_URL": redis_url, layout.SEALED: "1"},
                ).start()

    def image_of(self, hostname: str) -> str | None:
        """A container's host name is the start of its id. One on another host is not found."""
        with engine_errors("list containers"):
            found = self._client.api.containers(all=True, filters={"label": f"{ROLE}=worker"})
        return next((each["ImageID"] for each in found if each["Id"][:12] == hostname), None)

    def close(self) -> None:
        with self._creating, engine_errors("remove the run's containers"):
            self._closed = True
            if self._used:
                self._remove(lambda owner: owner == self._owner)

    def _build(self, recipe: images.Recipe) -> str:
        with self._building:
            return images.build(self._client, recipe, self._say)

    @contextlib.contextmanager
    def _creation(self, doing: str) -> Iterator[None]:
        with self._creating, engine_errors(doing):
            if self._closed:
                raise HarnessError("The run has ended.")
            if not self._used:
                self._remove(_is_dead)  # a run that was killed outright could not clear up
            self._used = True
            yield

    def _create(self, role: str, image: str, **options: Any) -> Any:
        return self._client.containers.create(
            image,
            name=f"wirearena-{self._nonce}-{role}-{secrets.token_hex(2)}",
            labels={ROLE: role, OWNER: self._owner},
            tmpfs={"/tmp": layout.SCRATCH},
            restart_policy={"Name": "on-failure"},
            use_config_proxy=role == "gateway",
            **layout.CONFINED,
            **options,
        )

    def _remove(self, is_doomed: Callable[[str], bool]) -> None:
        api = self._client.api
        for container in api.containers(all=True, filters={"label": OWNER}):
            if is_doomed(container["Labels"][OWNER]):
                with _unless_gone():
                    api.remove_container(container["Id"], v=True, force=True)
        for network in api.networks(filters={"label": OWNER}):
            if is_doomed(network["Labels"][OWNER]):
                with _unless_gone():
                    api.remove_network(network["Id"])


def _is_dead(owner: str) -> bool:
    host, pid, _ = owner.split(":")
    return host == socket.gethostname() and not psutil.pid_exists(int(pid))


@contextlib.contextmanager
def _unless_gone() -> Iterator[None]:
    """Another run may be clearing up the same leftovers."""
    try:
        yield
    except APIError as error:
        if not isinstance(error, NotFound) and error.status_code != 409:
            raise
