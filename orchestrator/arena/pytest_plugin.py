"""The `arena_model` fixture. pytest loads this for every project that has wirearena, so it imports late."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from arena.testing import Model

_MODEL = pytest.StashKey["Model"]()


@pytest.fixture
def arena_model(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator["Model"]:
    """A model for this test, which the providers' usual variables point to."""
    from arena.own_agent import DUMMY_KEYS, variables_for
    from arena.testing import running_model

    with running_model() as model:
        for name, value in (variables_for(model.url) | DUMMY_KEYS).items():
            monkeypatch.setenv(name, value)
        request.node.stash[_MODEL] = model
        yield model


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """A replay miss fails the test, even where the agent swallowed the error."""
    try:
        return (yield)
    finally:
        model = item.stash.get(_MODEL, None)
        for exchange in model.exchanges if model else []:
            if exchange.kind == "miss":
                pytest.fail(f"Replay miss. {exchange.error}", pytrace=False)
