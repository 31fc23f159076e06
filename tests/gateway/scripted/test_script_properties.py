"""A script means the same on every protocol, to a client that sends its history back."""

import io
import json
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st
from support.properties import TEXTS, seeded
from support.protocols import SCHEMA, USER, encode

from arena_gateway.conversation import Call, Reply, compact_json
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.scripted.model import ScriptedModel
from arena_gateway.sources.connection import Connection
from arena_gateway.sources.mock import MockSource
from arena_gateway.spec import RoleScript, Step, TrialSpec
from arena_worker.frameworks.vanilla import chat, messages, responses
from arena_worker.job import Job, ToolSpec

# The baseline shares no code with the gateway, so a mistake cannot be in both the writer and the reader.
CLIENTS = {"chat": chat, "responses": responses, "messages": messages}
TOOLS = [ToolSpec(name, "A tool.", SCHEMA, False, []) for name in ("stock", "price")]

VALUES = st.none() | st.integers() | TEXTS | st.lists(TEXTS, max_size=2)
ARGUMENTS = st.dictionaries(TEXTS, VALUES, max_size=2).map(compact_json)
CALLS = st.lists(st.builds(Call, st.sampled_from(["stock", "price"]), ARGUMENTS), min_size=1, max_size=3)
SCRIPTS = st.builds(
    lambda turns, answer: [*turns, Reply(answer)],
    st.lists(st.builds(Reply, st.none() | TEXTS, CALLS), max_size=4),
    TEXTS,
)


def meaning(text, calls):
    return text or "", [(call.name, json.loads(call.arguments)) for call in calls]


def play(script, protocol, stream, monkeypatch):
    """What the client heard at each step, and the last request as the gateway read it."""
    role = RoleScript(None, "", [Step(reply) for reply in script], has_tools=True)
    source = MockSource(ScriptedModel(TrialSpec(roles=[role], max_calls=9, max_attempts=9)))
    exchanges = []

    def post(job, path, body, headers):
        exchanges.append(source.begin(Connection(PROTOCOLS[protocol], encode(body), {}, "", None, None)))
        assert exchanges[-1].kind == "turn", exchanges[-1].response
        return io.BytesIO(exchanges[-1].response)

    connection, history, heard = CLIENTS[protocol], [USER], []
    monkeypatch.setattr(connection, "post", post)
    controls = {"model": "m", "temperature": 0, "max_calls": 9, "timeout": 9, "deadline": 9, "stream": stream}
    job = Job(trial_url="", instructions="Help.", input="", tools=TOOLS, **controls)
    for step in range(len(script)):
        reply = connection.complete(job, history)
        heard.append(meaning(reply.text, reply.calls))
        results = [(call, f"{step}.{index}") for index, call in enumerate(reply.calls)]
        history = history + reply.turn + connection.feedback(results)
    assert all(bool(exchange.chunk_sizes) == stream for exchange in exchanges)
    return heard, PROTOCOLS[protocol].parse(exchanges[-1].request).messages


@settings(seeded, max_examples=40)
@given(script=SCRIPTS)
def test_a_script_means_the_same_on_every_protocol_whole_or_streamed(script, monkeypatch):
    meant = [meaning(reply.text, reply.calls) for reply in script]
    for protocol, stream in product(PROTOCOLS, (False, True)):
        heard, sent_back = play(script, protocol, stream, monkeypatch)
        turns = [message for message in sent_back if message.role == "assistant"]
        assert heard == meant
        assert [meaning(turn.text, turn.calls) for turn in turns] == meant[:-1]
        assert [(message.call_id, message.text) for message in sent_back if message.role == "tool"] == [
            (call.id, f"{step}.{index}")
            for step, turn in enumerate(turns)
            for index, call in enumerate(turn.calls)
        ]
