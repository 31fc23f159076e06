"""Builds images from the installed packages, in a context that is laid out as the repository is."""

import contextlib
import hashlib
import io
import os
import re
import tarfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import docker
from docker.errors import ImageNotFound

import arena
import arena_gateway
from arena.errors import HarnessError, InputError
from arena.frameworks import BUILT_IN, Framework
from arena.runtimes.containers.daemon import engine_errors
from arena.runtimes.containers.layout import RECIPES
from arena.util.cache_dir import cache_folder
from arena_worker.container.fingerprint import PACKAGE, borrowed_folders, source_files

# Each build argument, and the variable that sets it.
SETTINGS = {
    "BASE_IMAGE": "WIREARENA_BASE_IMAGE",
    "REDIS_IMAGE": "WIREARENA_REDIS_IMAGE",
    "EXTRA_CA": "WIREARENA_BUILD_CA",
    "PIP_INDEX_URL": "PIP_INDEX_URL",
}
LARGEST_CONTEXT = 256 * 2**20
_INSTALLER = ["installer.lock", "with-index.sh"]


@dataclass(frozen=True)
class Recipe:
    tag: str
    dockerfile: str
    files: dict[str, Path]  # by their names in the context
    arguments: dict[str, str] = field(default_factory=dict)


def queue_name(framework: Framework) -> str:
    """Fit for an image's tag, a Redis user and a key pattern, whatever the folder is called."""
    if framework.folder.parent == BUILT_IN:
        return framework.name
    return "-".join(["custom", *re.findall("[a-z0-9]+", framework.name.lower()[:64])])


def worker_recipe(framework: Framework) -> Recipe:
    name = queue_name(framework)
    files = {
        **_recipes("worker.Dockerfile", *_INSTALLER),
        "requirements.lock": RECIPES / "requirements.lock",
        **_tree("workers/arena_worker", PACKAGE, "frameworks"),
        **_tree(f"workers/arena_worker/frameworks/{name}", framework.folder),
    }
    for folder in borrowed_folders(framework.folder):
        files |= _tree(f"workers/arena_worker/frameworks/{folder.name}", folder)
    if sum(path.stat().st_size for path in files.values()) > LARGEST_CONTEXT:
        raise InputError(
            f"{framework.folder} holds more than the {LARGEST_CONTEXT // 2**20} MiB an image takes."
        )
    return Recipe(f"wirearena-{name}", "worker.Dockerfile", files, {"FRAMEWORK": name})


def gateway_recipe() -> Recipe:
    files = {
        **_recipes("gateway.Dockerfile", *_INSTALLER),
        **{name: RECIPES / name for name in ("pyproject.toml", "requirements.lock")},
        **_tree("gateway/arena_gateway", Path(arena_gateway.__file__).parent),
        **_tree("workers/arena_worker", PACKAGE),
        **_tree("orchestrator/arena", Path(arena.__file__).parent),
    }
    return Recipe("wirearena-gateway", "gateway.Dockerfile", files)


def redis_recipe() -> Recipe:
    return Recipe(
        "wirearena-redis", "redis.Dockerfile", _recipes("redis.Dockerfile", "redis.sh", "worker.acl")
    )


def build(client: docker.DockerClient, recipe: Recipe, say: Callable[[str], None]) -> str:
    """Returns the image's digest. An image that was built from the same files and base is kept."""
    given = {argument: os.environ[name] for argument, name in SETTINGS.items() if os.environ.get(name)}
    given.setdefault("EXTRA_CA", "")  # as Compose passes it, so that the two share cached layers
    context = _context(recipe.files)
    [(argument, default)] = re.findall(r"^ARG (\w+)=(.+)", (RECIPES / recipe.dockerfile).read_text(), re.M)
    base = given.get(argument, default)

    def receipt_for(digest: str) -> str:
        # The base's id too, since a pull moves its name to another image.
        base_ids = client.api.images(base, quiet=True)
        return f"{hashlib.sha256(context).hexdigest()} {base} {base_ids} {digest}"

    receipt = cache_folder() / "builds" / recipe.tag
    with engine_errors(f"build {recipe.tag}"):
        receipt.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(ImageNotFound, FileNotFoundError):
            digest = str(client.images.get(recipe.tag).id)
            if receipt.read_text() == receipt_for(digest):
                return digest
        say(f"Building {recipe.tag}")
        events = client.api.build(
            fileobj=io.BytesIO(context),
            custom_context=True,
            dockerfile=f"images/{recipe.dockerfile}",
            tag=recipe.tag,
            buildargs=given | recipe.arguments,
            network_mode=os.environ.get("WIREARENA_BUILD_NETWORK"),
            forcerm=True,
            rm=True,
            decode=True,
        )
        digest = _follow(recipe.tag, events, Path(f"{receipt}.log"), say)
        receipt.write_text(receipt_for(digest))
        return digest


def _follow(tag: str, events: Iterable[dict[str, Any]], log: Path, say: Callable[[str], None]) -> str:
    digest, last_said = "", time.monotonic()
    with log.open("w", encoding="utf-8", buffering=1) as output:
        for event in events:
            output.write(event.get("stream", "") + event.get("error", ""))
            if "error" in event:
                raise HarnessError(
                    f"Could not build {tag}: {event['error'][-300:]}\nThe log is {log}. With no registry or "
                    f"behind a proxy, set WIREARENA_BUILD_NETWORK, {', '.join(SETTINGS.values())}."
                )
            digest = event.get("aux", {}).get("ID", digest)
            step = re.match(r"Step (\d+/\d+)", event.get("stream", ""))
            if step and time.monotonic() - last_said > 5:
                say(f"Building {tag}: step {step[1]}")
                last_said = time.monotonic()
    return digest


def _recipes(*names: str) -> dict[str, Path]:
    return {f"images/{name}": RECIPES / name for name in names}


def _tree(prefix: str, root: Path, *left_out: str) -> dict[str, Path]:
    return {f"{prefix}/{path.relative_to(root)}": path for path in source_files(root, *left_out)}


def _context(files: dict[str, Path]) -> bytes:
    """Holds no dates or owners, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, path in files.items():
            content = path.read_bytes()
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755 if os.access(path, os.X_OK) else 0o644
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
