import fcntl
import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.containers import FRAMEWORKS, Checkout

from arena.frameworks import load_framework
from arena.runtimes.containers import images

# Much of the time is spent waiting, so `.ci/containers` runs two halves at once, each with its own stack.
FIRST_HALF = {"test_egress.py", "test_isolation.py", "test_stack.py"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("docker"):
            item.add_marker(pytest.mark.xdist_group("first" if item.path.name in FIRST_HALF else "second"))


def build_ahead(client):
    """One image makes the stages that all share. The two slowest then build side by side."""
    vanilla, smolagents = (images.worker_recipe(load_framework(name)) for name in ("vanilla", "smolagents"))
    with ThreadPoolExecutor() as threads:
        for recipes in ([images.redis_recipe(), vanilla], [images.gateway_recipe(), smolagents]):
            list(threads.map(lambda recipe: images.build(client, recipe, print), recipes))


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    # Compose names the project after the folder.
    checkout = Checkout(tmp_path_factory.mktemp(f"wirearena-test-{secrets.token_hex(3)}"))
    with (tmp_path_factory.getbasetemp().parent / "images.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        build_ahead(checkout.docker)
        checkout.arena("images", *(f"--framework={name}" for name in FRAMEWORKS))
    return checkout


@pytest.fixture(scope="session")
def stack(checkout):
    try:
        checkout.up(*FRAMEWORKS)
        yield checkout
    finally:
        checkout.down()
