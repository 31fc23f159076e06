"""The `arena_model` fixture. pytest loads this for every project that has wirearena, so it imports late."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from arena.testing import Model
    from arena_gateway.capture import Exchange

_MODEL = pytest.StashKey["Model"]()
_CHECKED = pytest.StashKey[int]()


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
    _fail_on_a_miss(model.exchanges[request.node.stash.get(_CHECKED, 0) :])  # of other fixtures' teardown


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """A replay miss fails the test, even where the agent swallowed the error."""
    try:
        return (yield)
    finally:
        if model := item.stash.get(_MODEL, None):
            item.stash[_CHECKED] = len(model.exchanges)
            _fail_on_a_miss(model.exchanges)


def _fail_on_a_miss(exchanges: list["Exchange"]) -> None:
    for exchange in exchanges:
        if exchange.kind == "miss":
            pytest.fail(f"Replay miss. {exchange.error}", pytrace=False)
