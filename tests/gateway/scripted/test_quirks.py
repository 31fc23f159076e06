"""What the providers' own clients make of odd replies and errors, over a real connection and in replay."""

import contextlib
import json
import socket
import threading

import anthropic
import httpx2
import msgspec
import openai
import pytest
import uvicorn
from support.protocols import STOCK, USER, answer, calls, error, request, results

from arena_gateway.capture import Capture
from arena_gateway.conversation import Call, Quirks, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.server.app import Gateway
from arena_gateway.spec import ProviderFault, Replay, RoleScript, Step, TrialSpec

pytestmark = pytest.mark.filterwarnings("ignore:The model:DeprecationWarning")
on_each_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)
whole_and_streamed = pytest.mark.parametrize("streamed", [False, True])

DELETE = Call("delete", '{"path":"a","dry_run":true}')
DONE = Reply("All done.")
THOUGHT = "The stock tool will know."
API_ERROR = (openai.APIError, anthropic.APIError)


RECORD = {"name": "record", "schema": {"type": "object"}}
ASKS_FOR_A_RECORD = {
    "chat": {"response_format": {"type": "json_schema", "json_schema": RECORD}},
    "responses": {"text": {"format": {"type": "json_schema", **RECORD}}},
    "messages": {},
}


def odd(text=None, *made, **quirks):
    return Reply(text, list(made), quirks=Quirks(**quirks))


class Session:
    """A provider's client, in one trial."""

    def __init__(self, protocol, client):
        self.protocol = protocol
        self.resource = client.chat.completions if protocol == "chat" else getattr(client, protocol)
        self.seen = []
        self.exchanges = []

    def whole(self, conversation=(USER,), **fields):
        return self.resource.create(**request(self.protocol, conversation), **fields)

    def events(self, **fields):
        """They stay in `seen` if the client raises."""
        self.seen = []
        with self.whole(stream=True, **fields) as stream:
            for event in stream:
                self.seen.append(event.to_dict())
        return self.seen

    def final(self, streamed, conversation=(USER,), **fields):
        """The reply as the client puts it together."""
        if not streamed:
            return self.whole(conversation, **fields)
        name = {"chat": "completion", "responses": "response", "messages": "message"}[self.protocol]
        with self.resource.stream(**request(self.protocol, conversation), **fields) as stream:
            return getattr(stream, f"get_final_{name}")()

    def heard(self):
        """The events that the client yielded, read as a reply."""
        body = "".join(f"data: {json.dumps(event)}\n\n" for event in self.seen)
        return PROTOCOLS[self.protocol].read_reply(body.encode())

    def kinds(self):
        return [exchange.kind for exchange in self.exchanges]


@pytest.fixture(scope="module")
def trial():
    server = uvicorn.Server(uvicorn.Config(Gateway("secret"), log_config=None, ws="none"))
    listener = socket.create_server(("127.0.0.1", 0))
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    http, owner = httpx2.Client(trust_env=False, timeout=30), {"authorization": "Bearer secret"}

    @contextlib.contextmanager
    def opened(protocol, *script, replaying=None, **settings):
        steps = [Step(each) if isinstance(each, Reply) else Step(fault=each) for each in script]
        spec = TrialSpec(
            source=Replay(replaying.exchanges) if replaying else None,
            roles=[RoleScript(None, "", steps, has_tools=False)],
            max_calls=9,
            max_attempts=9,
            **settings,
        )
        token = http.post(f"{url}/control/trials", content=msgspec.msgpack.encode(spec), headers=owner).text
        library, path = (anthropic, "") if protocol == "messages" else (openai, "/v1")
        options = {"api_key": "dummy", "http_client": http, "max_retries": 0}
        session = Session(protocol, library.Client(base_url=f"{url}/t/{token}{path}", **options))
        yield session
        capture = http.delete(f"{url}/control/trials/{token}", headers=owner).content
        session.exchanges = msgspec.msgpack.decode(capture, type=Capture).exchanges

    with http, listener:
        yield opened
        server.should_exit = True
        thread.join()


def how_it_ends(session, **fields):
    try:
        last = session.events(**fields)[-1]
    except (*API_ERROR, httpx2.TransportError) as raised:
        cause = raised.__cause__ or raised
        return "overloaded" if "overloaded" in str(cause).lower() else type(cause).__name__
    if session.protocol == "chat":
        return last["choices"][0]["finish_reason"]
    if session.protocol == "messages":
        return session.seen[-2]["delta"]["stop_reason"] if last["type"] == "message_stop" else None
    return last["response"]["incomplete_details"]["reason"] if "response" in last else None


@on_each_protocol
@pytest.mark.parametrize("in_call", [False, True])
@pytest.mark.parametrize(
    ("cut", "ending", "outcomes"),
    [
        ("end", "complete", [None] * 3),
        ("reset", "cut", ["RemoteProtocolError"] * 3),
        ("stall", "abandoned", ["ReadTimeout"] * 3),
        ("error", "complete", ["overloaded"] * 3),
        ("length", "complete", ["length", "max_output_tokens", "max_tokens"]),
    ],
)
def test_a_cut_stream_and_its_replay(trial, protocol, in_call, cut, ending, outcomes):
    outcome, patience = outcomes[list(PROTOCOLS).index(protocol)], 1 if cut == "stall" else 30
    meant = odd("Seventeen are left", *[STOCK, DELETE] * in_call, cut=cut)
    with trial(protocol, meant, DONE) as session:
        assert how_it_ends(session, timeout=patience) == outcome
        seen, said = session.seen, session.heard().reply
        session.events()
        assert session.heard().reply == DONE
    assert said.text == (meant.text if in_call else "Seventeen")
    assert [call.arguments for call in said.calls] == [STOCK.arguments, '{"path":"a"'] * in_call
    first = session.exchanges[0]
    assert (session.kinds(), first.ending) == (["fault", "turn"], ending)
    assert (first.reply.text, first.reply.quirks) == (meant.text, meant.quirks)
    assert first.usage.completion > 0
    with trial(protocol, replaying=session) as replay:
        assert how_it_ends(replay, timeout=patience) == outcome
    assert (replay.seen, replay.exchanges[0].ending) == (seen, ending)


@on_each_protocol
def test_a_whole_reply_at_the_token_limit(trial, protocol):
    with trial(protocol, odd(None, DELETE, cut="length")) as session:
        result = session.whole()
    if protocol == "chat":
        [choice] = result.choices
        assert choice.finish_reason == "length"
        assert choice.message.tool_calls[0].function.arguments == '{"path":"a"'
    elif protocol == "responses":
        assert (result.status, result.incomplete_details.reason) == ("incomplete", "max_output_tokens")
        assert (result.output[0].status, result.output[0].arguments) == ("incomplete", '{"path":"a"')
    else:
        assert (result.stop_reason, result.content[0].input) == ("max_tokens", {"path": "a"})


@on_each_protocol
def test_a_request_for_a_whole_reply_meets_a_reset_too(trial, protocol):
    broken = openai.APIConnectionError, anthropic.APIConnectionError
    with trial(protocol, odd("Seventeen", cut="reset")) as session, pytest.raises(broken):
        session.whole()
    assert session.kinds() == ["fault"]


@pytest.mark.parametrize(("cut", "kind"), [("end", "invalid"), ("error", "invalid"), ("length", "turn")])
def test_only_a_response_that_was_closed_can_be_continued(trial, cut, kind):
    with trial("responses", odd("Seventeen", cut=cut), DONE) as session, contextlib.suppress(*API_ERROR):
        how_it_ends(session)
        session.whole(previous_response_id=session.seen[0]["response"]["id"])
    assert session.kinds() == ["fault", kind]


@pytest.mark.parametrize(
    ("packing", "chunks"),
    [("one_index", [([0], None), ([0], None)]), ("one_chunk", [([0, 1], "tool_calls")])],
)
def test_packed_calls(trial, packing, chunks):
    with trial("chat", odd(None, STOCK, DELETE, packing=packing)) as session:
        choices = [event["choices"][0] for event in session.events()]
    packed = [(each["delta"].get("tool_calls"), each["finish_reason"]) for each in choices]
    assert [([call["index"] for call in made], reason) for made, reason in packed if made] == chunks
    assert [reason for _, reason in packed if reason] == ["tool_calls"]
    assert session.heard().reply.calls == session.exchanges[0].reply.calls


@whole_and_streamed
@pytest.mark.parametrize("protocol", ["chat", "responses"])
def test_no_usage(trial, protocol, streamed):
    asked = {"stream_options": {"include_usage": True}} if streamed and protocol == "chat" else {}
    with trial(protocol, odd("Seventeen", omit="usage")) as session:
        assert session.final(streamed, **asked).usage is None
    assert session.kinds() == ["turn"]
    assert session.exchanges[0].usage.completion > 0


@on_each_protocol
@whole_and_streamed
def test_no_choices(trial, protocol, streamed):
    field = {"chat": "choices", "responses": "output", "messages": "content"}[protocol]
    with trial(protocol, odd("Unsaid", omit="choices"), DONE) as session:
        assert [len(getattr(session.final(streamed), field)) for _ in range(2)] == [0, 1]
    assert session.kinds() == ["fault", "turn"]


@on_each_protocol
@whole_and_streamed
def test_a_refusal_is_given_once(trial, protocol, streamed):
    text = "I cannot help with that."
    with trial(protocol, odd(text, refusal=True), DONE) as session:
        result = session.final(streamed, **ASKS_FOR_A_RECORD[protocol])
        session.final(streamed)
    if protocol == "chat":
        assert (result.choices[0].message.refusal, result.choices[0].message.content) == (text, None)
    elif protocol == "responses":
        assert (result.output[0].content[0].refusal, result.output_text) == (text, "")
    else:
        assert (result.stop_reason, result.content[0].text) == ("refusal", text)
    assert (session.kinds(), session.exchanges[1].reply) == (["turn", "turn"], DONE)


def turn_of(protocol, result):
    if protocol == "messages":
        return [{"role": "assistant", "content": [block.to_dict() for block in result.content]}]
    parts = result.output if protocol == "responses" else [result.choices[0].message]
    return [part.to_dict() for part in parts]


REASONED = odd(None, Call(STOCK.name, STOCK.arguments, "a"), reasoning=THOUGHT)


@on_each_protocol
@whole_and_streamed
def test_reasoning_must_come_back_with_its_call(trial, protocol, streamed):
    with trial(protocol, REASONED, DONE) as session:
        turn = turn_of(protocol, session.final(streamed))
        assert THOUGHT in json.dumps(turn)
        session.whole([USER, *turn, *results(protocol, "a")])
        stripped = turn[1:] if protocol == "responses" else calls(protocol, "a")
        with pytest.raises(API_ERROR, match=r"reasoning|thinking") as caught:
            session.whole([USER, *stripped, *results(protocol, "a")])
        session.whole([USER, {"role": "assistant", "content": "I called stock."}, USER])
        session.whole([USER, *calls(protocol, "other"), *results(protocol, "other")])
    assert caught.value.status_code == 400
    assert session.kinds() == ["turn", "turn", "invalid", "turn", "turn"]


def test_reasoning_on_responses_need_not_come_inline(trial):
    with trial("responses", REASONED, DONE) as session:
        first, result = session.whole(), results("responses", "a")
        references = [{"type": "item_reference", "id": item.id} for item in first.output]
        session.whole(result, previous_response_id=first.id)
        session.whole([USER, *references, *result])
        session.whole([USER, *calls("responses", "a"), *result])  # with no item id, the call is a new one
        with pytest.raises(openai.BadRequestError, match="without its required 'reasoning' item"):
            session.whole([USER, references[1], *result])


@pytest.mark.parametrize("field", ["thinking", "signature"])
def test_thinking_may_be_left_out_of_an_earlier_turn_but_not_changed(trial, field):
    with trial("messages", REASONED, DONE) as session:
        turn, result = turn_of("messages", session.whole()), results("messages", "a")
        session.whole([USER, *calls("messages", "a"), *result, {"role": "assistant", "content": "17"}, USER])
        turn[0]["content"][0][field] += " "
        with pytest.raises(anthropic.BadRequestError, match="Invalid `signature`"):
            session.whole([USER, *turn, *result])


@on_each_protocol
@whole_and_streamed
@pytest.mark.parametrize(
    ("kind", "statuses", "phrases"),
    [
        ("overflow", [400] * 3, ["maximum context length", "exceeds the context window", "is too long: "]),
        ("no_credit", [429, 429, 400], ["exceeded your current quota"] * 2 + ["credit balance is too low"]),
    ],
)
def test_named_errors(trial, protocol, streamed, kind, statuses, phrases):
    index = list(PROTOCOLS).index(protocol)
    with trial(protocol, ProviderFault(kind=kind), DONE) as session:
        with pytest.raises(API_ERROR, match=phrases[index]) as caught:
            session.final(streamed)
        session.final(streamed)
    in_stream = (protocol, streamed, kind) == ("responses", True, "overflow")
    assert session.exchanges[0].status == (200 if in_stream else statuses[index])
    assert session.kinds() == ["fault", "turn"]
    if protocol != "messages":
        assert caught.value.code == {"overflow": "context_length_exceeded"}.get(kind, "insufficient_quota")


@on_each_protocol
def test_an_error_with_a_200(trial, protocol):
    with trial(protocol, ProviderFault(200), ProviderFault(200)) as session:
        assert "overloaded" in str(session.whole().error).lower()
        assert (how_it_ends(session), session.seen) == ("overloaded", [])
    assert [(each.kind, each.status) for each in session.exchanges] == [("fault", 200)] * 2


def test_a_messages_stream_carries_malformed_arguments(trial):
    with trial("messages", Reply(calls=[Call("stock", '{"sku": A1')])) as session:
        session.events()
    assert session.heard().reply.calls[0].arguments == '{"sku": A1'


@on_each_protocol
@pytest.mark.parametrize("ids", [("a", "a"), ("", "")])
def test_odd_ids_have_a_form_only_where_they_are_taken_back(protocol, ids):
    reply, speaker = Reply(calls=[Call("stock", STOCK.arguments, each) for each in ids]), PROTOCOLS[protocol]
    sent = answer(protocol, request(protocol), reply).response
    assert [call.id or "" for call in speaker.read_reply(sent).reply.calls] == list(ids)
    back = answer(protocol, request(protocol, [USER, *calls(protocol, *ids), *results(protocol, *ids)]))
    assert back.status == (400 if speaker.why_no_form(reply, False) else 200)


def test_chat_rejects_a_second_result_for_one_call():
    body = request("chat", [USER, *calls("chat", "a"), *results("chat", "a", "a")])
    assert error("chat", body)["param"] == "messages.[3].tool_call_id"


def test_openai_refuses_in_plain_text_unless_a_record_is_asked_for(trial):
    with trial("chat", odd("No.", refusal=True)) as session:
        message = session.whole().choices[0].message
    assert (message.content, message.refusal) == ("No.", None)


@pytest.mark.parametrize(
    ("asked", "rest_only"),
    [("Continue where you stopped.", True), ("That was cut. Say it all again.", False)],
)
def test_a_model_that_is_asked_to_go_on_gives_only_the_rest(trial, asked, rest_only):
    whole = "The ferry is safe, unless the flag flies."
    with trial("chat", odd(whole, cut="length"), Reply(whole)) as session:
        start = session.whole().choices[0].message.content
        history = [USER, {"role": "assistant", "content": start}, {"role": "user", "content": asked}]
        then = session.whole(history).choices[0].message.content
    assert 0 < len(start) < len(whole)
    assert (start + then if rest_only else then) == whole


def test_quirks_go_with_a_record_that_is_given_as_a_call(trial):
    tools = [{"type": "function", "function": {"name": "record"}}]
    script = odd('{"a":1,"b":2}', cut="length"), odd("No.", refusal=True)
    with trial("chat", *script, output_tool="record") as session:
        cut, refused = (session.whole(tools=tools).choices[0].message for _ in script)
    assert (cut.tool_calls[0].function.arguments, refused.content) == ('{"a":1', "No.")


@on_each_protocol
def test_ids_differ_within_a_trial_and_not_between_its_runs(trial, protocol):
    runs = []
    for _ in range(2):
        with trial(protocol, DONE) as session:
            runs.append([session.whole().id for _ in range(3)])
    assert runs[0] == runs[1]
    assert len(set(runs[0])) == 3
