import secrets

import pytest
from containers.rig import FRAMEWORKS, Checkout


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    # Compose names the project after the folder.
    checkout = Checkout(tmp_path_factory.mktemp(f"wirearena-test-{secrets.token_hex(3)}"))
    checkout.arena("images", *(f"--framework={name}" for name in FRAMEWORKS))
    return checkout


@pytest.fixture(scope="session")
def stack(checkout):
    try:
        checkout.up(*FRAMEWORKS)
        yield checkout
    finally:
        checkout.down()
