"""The `arena_model` fixture.

pytest loads this in every project that has wirearena. So it imports late, and stands outside the package
`arena`, whose name a project may have taken for a module of its own.
"""

import importlib.util
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from arena.testing import Model

_MODEL = pytest.StashKey["Model"]()
_PASSED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("arena_keep_env", "providers' variables that tests with arena_model may keep", type="args")


@pytest.fixture
def arena_model(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator["Model"]:
    """A model for this test, which the providers' usual variables point to."""
    found = importlib.util.find_spec("arena")
    if found and not (found.submodule_search_locations and importlib.util.find_spec("arena.testing")):
        pytest.fail(f"{found.origin} hides wirearena's package `arena`. Rename it.", pytrace=False)
    from arena.own_agent.environment import overrides
    from arena.testing import running_model

    with running_model() as model:
        for name, value in overrides(model.url, request.config.getini("arena_keep_env")).items():
            monkeypatch.setenv(name, value)
        request.node.stash[_MODEL] = model
        yield model
    if request.node.stash.get(_PASSED, False):  # other fixtures may have made requests in their teardown
        _fail_for(model.failed_request())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """A test that did not test what it set out to fails, even where the agent swallowed the error."""
    try:
        yield
    except Exception:
        if model := item.stash.get(_MODEL, None):  # the likely cause of the test's own failure
            _fail_for(model.failed_request())
        raise
    if model := item.stash.get(_MODEL, None):
        _fail_for(model.failed_request() or model.left_unplayed())
        item.stash[_PASSED] = True


def _fail_for(problem: str | None) -> None:
    if problem:
        pytest.fail(problem, pytrace=False)
