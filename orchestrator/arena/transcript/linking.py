"""Finds the earlier request that each one continues."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from arena.transcript.requests import Request
from arena_gateway.conversation import Message, Reply


@dataclass(eq=False)
class _Link:
    chain: list[Request]
    is_continued: bool = False


def chains(requests: Iterable[Request]) -> list[list[Request]]:
    """In the order in which they began. Of chains that read alike, the latest goes on."""
    found: list[list[Request]] = []
    index = _Index()
    for request in requests:
        messages = (
            [each for each in request.prompt.messages if each.role != "system"] if request.prompt else []
        )
        if parent := index.find(_clues(request, messages)):
            parent.is_continued = True
        else:
            found.append([])
        link = _Link(parent.chain if parent else found[-1])
        link.chain.append(request)
        index.add(link, _marks(request, messages))
    return found


class _Index:
    def __init__(self) -> None:
        self._awaiting: defaultdict[Hashable, list[_Link]] = defaultdict(list)
        self._latest: dict[Hashable, _Link] = {}

    def add(self, link: _Link, marks: Iterable[Hashable]) -> None:
        for mark in marks:
            self._awaiting[mark].append(link)
            self._latest[mark] = link

    def find(self, clues: Iterable[tuple[Hashable, bool]]) -> _Link | None:
        """By the first clue that leads anywhere. A sure one may also lead to a request already continued."""
        for clue, is_sure in clues:
            links = self._awaiting.get(clue)
            while links and links[-1].is_continued:
                links.pop()
            if links:
                return links[-1]
            if is_sure and clue in self._latest:
                return self._latest[clue]
        return None


def _marks(request: Request, messages: list[Message]) -> Iterator[Hashable]:
    """What a request that continues this one would be known by."""
    reply, (*_, asked) = request.reply, _prefixes(messages)
    if not (request.exchange.answered and (reply.text or reply.calls)):
        yield "retry", asked if request.prompt else request.exchange.request
    yield "went on", asked, bool(reply.text and not reply.calls and request.exchange.answered)
    if reply.calls:
        yield "calls", _ids(reply), asked
        yield "calls", _ids(reply), _last_text(messages)
        yield "calls", _ids(reply)
    elif reply.text:
        *_, answered = _prefixes([Message("assistant", reply.text)], asked)
        yield "went on", answered, False
        yield "answer", reply.text.strip(), _last_text(messages)


def _clues(request: Request, messages: list[Message]) -> Iterator[tuple[Hashable, bool]]:
    """The marks that the request's parent may have, the most telling first, and whether each is sure."""
    *prefixes, whole = _prefixes(messages)
    yield ("retry", whole if request.prompt else request.exchange.request), False
    spoken = [index for index, message in enumerate(messages) if message.role == "assistant"]
    last, before = (messages[spoken[-1]], _last_text(messages[: spoken[-1]])) if spoken else (None, "")
    if last and last.calls:  # some servers give every conversation the same ids
        *_, asked = _prefixes(messages[: spoken[-1]])
        yield ("calls", _ids(last), asked), False
        yield ("calls", _ids(last), before), False
        yield ("calls", _ids(last)), True
    # A framework may write calls as text, change their ids, or leave a bad one out. Its text still grows.
    for prefix in reversed(prefixes[1:]):
        yield ("went on", prefix, False), False
        if last:
            yield ("went on", prefix, True), False
    if last:  # the history has been trimmed, or the user has taken a message back
        yield ("answer", last.text.strip(), before), True


def _prefixes(messages: list[Message], start: int = 0) -> Iterator[int]:
    """A hash of each run of whole lines from the start, since some frameworks merge messages."""
    lines = (
        line
        for message in messages
        for line in [*message.text.strip().split("\n"), *(call.name for call in message.calls)]
    )
    return accumulate(lines, lambda so_far, line: hash((so_far, line.strip())), initial=start)


def _ids(said: Reply | Message) -> frozenset[str]:
    return frozenset(call.id or call.name for call in said.calls)


def _last_text(messages: list[Message]) -> str:
    return messages[-1].text if messages else ""
