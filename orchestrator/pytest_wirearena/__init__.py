"""The fixture `arena_model`, and the marker `arena`, which gives a test its cassette.

pytest loads this in every project that has wirearena. So it imports late, and stands outside the package
`arena`, whose name a project may have taken for a module of its own.
"""

import contextlib
import importlib.util
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from pytest_wirearena import marker

if TYPE_CHECKING:
    from arena.testing import Model
    from pytest_wirearena.server import Server

_SERVER = pytest.StashKey["Server"]()
_MOVED = pytest.StashKey[pytest.MonkeyPatch]()  # the variables that are set for all tests
_MODEL = pytest.StashKey["Model"]()
_PASSED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("wirearena").addoption
    add(
        "--arena-record",
        choices=["none", "missing", "all"],
        default="none",
        help="what to record in cassettes",
    )
    add(
        "--arena-upstream", action="append", default=[], metavar="[PROVIDER=]URL", help="where to record from"
    )
    add("--arena-key-env", metavar="NAME", help="the variable with the key for that upstream")
    add("--arena-max-cost", type=_dollars, metavar="DOLLARS", help="the cap on a recording. Default: 2")
    add(
        "--arena-price",
        action="append",
        default=[],
        metavar="[MODEL=]IN,OUT",
        help="dollars for a million tokens",
    )
    parser.addini("arena_keep_env", "providers' variables that tests with arena_model may keep", type="args")
    parser.addini(
        "arena_mcp", "the variables that hold the URLs of MCP servers, for every cassette", type="args"
    )
    parser.addini(
        "arena_at_import", "point the providers' variables at wirearena before any import", type="bool"
    )


def _dollars(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise ValueError(text)
    return float(text)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.getini("arena_at_import"):
        early_config.stash[_MOVED] = moved = pytest.MonkeyPatch()
        early_config.add_cleanup(moved.undo)
        for name, value in _server(early_config).variables_for_all_tests().items():
            moved.setenv(name, value)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"arena({', '.join(marker.ARGUMENTS)}): replay or record this test's cassette"
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config) -> None:
    """Each worker has a gateway of its own, and must find the variables as the user set them."""
    if moved := config.stash.get(_MOVED, None):
        moved.undo()


def pytest_itemcollected(item: pytest.Item) -> None:
    """A marked test gets the fixture after the long-lived ones, and before any other."""
    if isinstance(item, pytest.Function) and item.get_closest_marker("arena"):
        definitions = item._fixtureinfo.name2fixturedefs
        names = [name for name in item.fixturenames if name != "arena_model"]
        lasting = [
            name for name in names if name in definitions and definitions[name][-1].scope != "function"
        ]
        item.fixturenames = [*lasting, "arena_model", *(name for name in names if name not in lasting)]


@pytest.fixture
def arena_model(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator["Model"]:
    """A model for this test, which the providers' usual variables point to."""
    server, item = _server(request.config), request.node
    from pytest_wirearena.server import Marked

    marked = None
    if item.get_closest_marker("arena"):
        given = marker.arguments_of(item)
        where = marker.cassette_of(item), marker.record_command(item)
        marked = Marked(*where, given["volatile"], given["mcp"], bool(given["allow_unplayed"]))
    with contextlib.ExitStack() as stack:
        with _plain_errors():
            model, variables = stack.enter_context(server.model(marked))
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        item.stash[_MODEL] = model
        yield model
    if not item.stash.get(_PASSED, False):
        return
    _fail_for(model.failed_request())  # other fixtures may have made requests in their teardown
    if (cassette := model.cassette) and server.upstreams:
        why_not = server.upstreams.loose_cap() or cassette.why_not_written()
        _fail_for(why_not and f"{cassette.path} is not written: {why_not}")
        with _plain_errors():
            cassette.save(model.mcp)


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
        _fail_for(model.failed_request())
        if model.cassette and not model.was_asked:
            from pytest_wirearena.server import OPT_IN

            _fail_for(f"No request reached the cassette {model.cassette.path}. {OPT_IN}")
        _fail_for(model.left_unplayed())
        item.stash[_PASSED] = True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """unittest reports a failure, and does not raise it."""
    report = yield
    if not report.passed:
        item.stash[_PASSED] = False
    return report


def _server(config: pytest.Config) -> "Server":
    if _SERVER not in config.stash:
        found = importlib.util.find_spec("arena")
        if found and not (found.submodule_search_locations and importlib.util.find_spec("arena.testing")):
            pytest.fail(f"{found.origin} hides wirearena's package `arena`. Rename it.", pytrace=False)
        from arena.errors import ArenaError
        from pytest_wirearena.server import Options, Server

        given = config.known_args_namespace
        flags = (
            given.arena_record,
            given.arena_upstream,
            given.arena_key_env,
            given.arena_price,
            given.arena_max_cost,
        )
        options = Options(*flags, config.getini("arena_keep_env"), config.getini("arena_mcp"))
        config.add_cleanup((stack := contextlib.ExitStack()).close)
        try:
            config.stash[_SERVER] = Server(options, stack)
        except ArenaError as error:
            raise pytest.UsageError(str(error)) from None
    return config.stash[_SERVER]


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    from arena.errors import ArenaError

    try:
        yield
    except ArenaError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


def _fail_for(problem: str | None) -> None:
    if problem:
        pytest.fail(problem, pytrace=False)
