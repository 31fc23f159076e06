"""The baseline must never take a broken stream for a reply. The arenas cut one at only a few places."""

import json

import pytest

from arena_gateway.conversation import Completion, Reply, Usage
from arena_gateway.protocols import PROTOCOLS
from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla import chat, messages, responses
from arena_worker.frameworks.vanilla.wire import events

HELLO = [{"role": "user", "content": "Hello."}]
CASES = {
    "chat": (chat, {"messages": HELLO}, b'data: {"error": {"message": "Overloaded"}}\n\n'),
    "responses": (responses, {"input": HELLO}, b'data: {"type": "error", "message": "Overloaded"}\n\n'),
    "messages": (
        messages,
        {"messages": HELLO, "max_tokens": 9},
        b'data: {"type": "error", "error": {"message": "Overloaded"}}\n\n',
    ),
}
pytestmark = pytest.mark.parametrize("name", CASES)


def stream(name):
    protocol = PROTOCOLS[name]
    prompt = protocol.parse(json.dumps({"model": "m", "stream": True, **CASES[name][1]}).encode())
    turn = Completion(protocol.new_reply_id(), prompt, Reply("Good morning to you."), Usage(3, 5))
    return [event.encode() for event in protocol.stream(turn)]


def assemble(name, chunks):
    return CASES[name][0].assemble(events(b"".join(chunks).splitlines(keepends=True)))


def test_a_whole_stream_gives_its_text(name):
    assert "Good morning to you." in json.dumps(assemble(name, stream(name)))


def test_a_stream_cut_at_any_byte_raises(name):
    whole = b"".join(stream(name))
    for length in range(len(whole) - 1):
        with pytest.raises(AgentError, match="broke off"):
            assemble(name, [whole[:length]])


def test_an_error_in_a_stream_raises_with_its_message(name):
    *start, end = stream(name)
    with pytest.raises(AgentError, match="Overloaded"):
        assemble(name, [*start, CASES[name][2], end])
