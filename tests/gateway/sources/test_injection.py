"""Each fault of a script, injected by name into each source, as the providers' own clients meet it."""

import contextlib

import anthropic
import openai
import pytest
from support.live import PATIENCE, Play, post, provider, spoken
from support.protocols import request, tool

from arena.errors import InputError
from arena.own_agent.in_process import in_background
from arena.own_agent.playing import NAMED_FAULTS, Playing, parse_faults
from arena.own_agent.scripts import load_script
from arena_gateway.billing.budget import Budget, Caps
from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.server.app import Gateway
from arena_gateway.server.session import Session
from arena_gateway.sources.injection import REFUSAL
from arena_gateway.sources.live import LiveSource
from arena_gateway.sources.live.connections import ProviderConnections
from arena_gateway.sources.replay import ReplaySource
from arena_gateway.spec import Live, Replay, Upstream

ARGUMENTS = '{"sku":"A1","site":"north"}'
CALL = {"tool": "stock", "raw_arguments": ARGUMENTS}
BATCH = {"call": [CALL, CALL]}
# Each name, and the step of a script that has that fault.
STEPS = {
    "429,retry_after=2": {"error": {"status": 429, "retry_after": 2}},
    "500": {"error": {"status": 500}},
    "200": {"error": {"status": 200}},
    "overflow": {"error": {"kind": "overflow"}},
    "overflow,status=200": {"error": {"kind": "overflow", "status": 200}},
    "no_credit": {"error": {"kind": "no_credit"}},
    "hang": {"hang": True},
    "cut": {"call": CALL, "cut": "reset"},
    **{f"cut={cut}": {"call": CALL, "cut": cut} for cut in ("end", "reset", "stall", "error", "length")},
    **{f"omit={part}": {"call": CALL, "omit": part} for part in ("usage", "choices")},
    **{f"packing={way}": BATCH | {"packing": way} for way in ("one_index", "one_chunk")},
    "refusal": {"say": REFUSAL, "refusal": True},
    "empty": {"say": ""},
}
SOURCES = ("script", "replay", "live")


def has_form(name, protocol, stream):
    if name.startswith("packing"):
        return stream and protocol == "chat"
    if name == "omit=usage":
        return protocol != "messages"
    return stream or name not in ("cut=end", "cut=stall", "cut=error")


class Rig:
    """One gateway and its clients, for a run of sources."""

    def __init__(self, stack):
        self.exchanges, self.playing, self.providers = [], None, ProviderConnections()
        self.url = stack.enter_context(in_background(Gateway(None, Session(self), self.providers)))
        options = {"api_key": "dummy", "max_retries": 0}
        self.openai = stack.enter_context(openai.OpenAI(base_url=f"{self.url}/v1", **options))
        self.anthropic = stack.enter_context(anthropic.Anthropic(base_url=self.url, **options))
        self.reply, self.budget = None, None
        self.provider = stack.enter_context(
            provider(lambda seen: spoken(seen.protocol, seen.body, self.reply))
        )

    def begin(self, connection):
        self.exchanges.append(self.playing.source.begin(connection))
        return self.exchanges[-1]

    async def deliver(self, exchange, connection):
        await self.playing.source.deliver(exchange, connection)

    def play(self, played, *faults):
        self.playing, self.exchanges = Playing.of(played, faults), []

    def live(self, url=None):
        self.budget = Budget(Caps())
        return LiveSource(Live(Upstream(url or self.provider.url)), self.providers, self.budget)

    def source(self, kind, step, protocol, stream):
        if kind == "script":
            return load_script([step])
        self.reply = Reply(calls=[Call("stock", ARGUMENTS)] * (2 if step is BATCH else 1))
        if kind == "live":
            return self.live()
        self.play(self.live())
        self.ask(protocol, stream)
        while not self.exchanges[0].duration:  # the relay is still reading what it has sent
            post(f"{self.url}/nowhere")
        return ReplaySource(Replay(self.exchanges))

    def ask(self, protocol, stream, timeout=PATIENCE):
        """What the client made of the reply: the kinds of event, and what it raised."""
        route = {
            "chat": self.openai.chat.completions,
            "responses": self.openai.responses,
            "messages": self.anthropic.messages,
        }[protocol]
        usage = {"stream_options": {"include_usage": True}} if stream and protocol == "chat" else {}
        body, events = request(protocol, tools=[tool(protocol)], stream=stream, **usage), []
        try:
            reply = route.create(**body, timeout=timeout)
            for event in reply if stream else [reply]:
                events.append((getattr(event, "type", None), bool(getattr(event, "usage", None))))
        except Exception as error:
            return events, type(error).__name__
        return events, None

    def wire(self):
        last = self.exchanges[-1]
        reading = PROTOCOLS[last.protocol].read_reply(last.response)
        said = reading.reply and (reading.reply.text, [call.arguments for call in reading.reply.calls])
        ending = "abandoned" if last.status is None else last.ending
        head = last.kind, last.status, ending, last.response_headers.get("retry-after")
        signs = reading.error, reading.complete, reading.truncated, bool(reading.meters)
        return head, said, signs, len(last.chunk_sizes)


@pytest.fixture(scope="module")
def rig():
    with contextlib.ExitStack() as stack:
        yield Rig(stack)


def test_every_named_fault_is_tried():
    assert NAMED_FAULTS.keys() <= STEPS.keys()


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("name", STEPS)
def test_an_injected_fault_is_the_one_that_a_script_plays(rig, name, protocol, stream):
    plain = BATCH if name.startswith("packing") else {"call": CALL}
    fires = has_form(name, protocol, stream)
    timeout = 0.5 if fires and name in ("hang", "cut=stall") else PATIENCE
    rig.play(load_script([plain]))
    untouched = rig.ask(protocol, stream), rig.wire()
    rig.play(load_script([STEPS[name] if fires else plain]))
    expected = rig.ask(protocol, stream, timeout), rig.wire()
    assert (expected != untouched) == fires
    for kind in SOURCES:
        rig.play(rig.source(kind, plain, protocol, stream), name)
        assert (rig.ask(protocol, stream, timeout), rig.wire()) == expected, kind
        assert [each.request for each in rig.playing.source.unfired()] == ([] if fires else [1])
        if kind == "live" and not parse_faults([name])[1].error:
            assert rig.exchanges[0].cost == pytest.approx(rig.budget.spent.dollars) and rig.exchanges[0].cost
            assert rig.exchanges[0].real and not rig.exchanges[0].usage.estimated
        if kind != "live" and fires and not name.startswith(("packing", "omit=usage")):
            assert (rig.ask(protocol, stream), rig.wire()) == untouched, f"the retry, from a {kind}"


def test_a_fault_with_no_form_is_reported_with_its_reason(rig):
    rig.play(load_script([{"say": "Seventeen."}]), "omit=usage", "429@3")
    rig.ask("messages", False)
    assert rig.playing.left_unplayed() == [
        "The fault omit=usage was not injected at request 1: "
        "on messages, usage is a required part of every reply.",
        "There was no request 3, so its fault was not injected.",
    ]


def test_a_providers_own_error_passes_through_and_the_fault_is_unfired(rig):
    with provider(Play(b'{"error":{"message":"Busy."}}', 503)) as busy:
        rig.play(rig.live(busy.url), "cut")
        assert post(f"{rig.url}/v1").error == "Busy."
    assert [each.request for each in rig.playing.source.unfired()] == [1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("step", [{"say": "Y"}, {"call": {"tool": "stock"}}])
def test_a_bare_cut_breaks_the_connection_however_short_the_reply(rig, protocol, stream, step):
    rig.play(load_script([step]), "cut")
    got = post(f"{rig.url}/v1", protocol, request(protocol, stream=stream))
    assert got.status == 200 and not got.complete and not rig.playing.source.unfired()


def test_the_mock_continues_from_the_reply_that_the_client_got(rig):
    rig.play(load_script([{"call": CALL}, {"say": "Seventeen."}]), "refusal")
    first = rig.openai.responses.create(**request("responses", tools=[tool("responses")]))
    assert rig.openai.responses.create(model="m", input="Please.", previous_response_id=first.id).output


def test_faults_take_their_requests_in_turn_unless_placed():
    faults = parse_faults(["429", "cut=length@3-4", "hang"])
    assert {n: each.name for n, each in faults.items()} == {
        1: "429",
        3: "cut=length",
        4: "cut=length",
        5: "hang",
    }


@pytest.mark.parametrize(
    "text",
    ["teapot", "302", "cut=half", "429,status=500", "429,retry_after=-1", "429@0", "429@3-2", "@2", ""],
)
def test_an_unknown_fault_is_refused_with_the_known_ones(text):
    with pytest.raises(InputError, match=r"--fault takes a status, overflow.*cut=length"):
        parse_faults([text])
