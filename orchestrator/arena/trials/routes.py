"""Which protocols a task is run on, and whether streamed, for what `--protocol` says."""

from collections.abc import Iterator

from arena.frameworks import Declaration, Route
from arena.trials.task import Task
from arena_gateway.protocols import DEFAULT_PROTOCOL
from arena_worker.job import names_deepseek


def routes_of(declaration: Declaration, task: Task, peers: list[Declaration]) -> Iterator[Route]:
    """The baseline also takes the protocols of its `peers`, so that each has a ratio to it."""
    usual_stream = declaration.streams[0]
    for name in task.settings.protocols or declaration.protocols[:1]:
        if name not in ("own", "compared"):
            yield Route(name, usual_stream)
            continue
        if name == "own":
            yield _own_route(declaration, task)
            added = [] if task.arena.hardened else [peer.own_route.protocol for peer in peers]
        else:
            added = task.arena.compared_on
        yield from (Route(each, usual_stream) for each in added if each in declaration.protocols)


def _own_route(declaration: Declaration, task: Task) -> Route:
    """A framework's route to OpenAI says nothing of DeepSeek, whose clients all speak Chat."""
    own = declaration.own_route
    is_deepseek = names_deepseek(task.controls.model or "") and DEFAULT_PROTOCOL in declaration.protocols
    return Route(DEFAULT_PROTOCOL, own.stream) if is_deepseek else own
