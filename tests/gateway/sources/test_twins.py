"""Replays of conversations that open with the same request, through the providers' own clients."""

import contextlib
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import anthropic
import openai
import pytest
from support.live import KEY, SSE, Play, gateway, provider, recorded, spoken
from support.protocols import USER, request, tool

from arena_gateway.conversation import Call, Quirks, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.sources.replay import ReplaySource

WAYS = ["chat", "responses", "linked responses", "messages"]
every_way = pytest.mark.parametrize("way", WAYS)
whole_and_streamed = pytest.mark.parametrize("stream", [False, True])
MISSES = (openai.BadRequestError, anthropic.BadRequestError)
# Made once, since each loads its certificates.
OPENAI, ANTHROPIC = (
    make(base_url="http://127.0.0.1", api_key=KEY, max_retries=0)
    for make in (openai.OpenAI, anthropic.Anthropic)
)


def stock(id, sku="A1"):
    return Call("stock", json.dumps({"sku": sku}, separators=(",", ":")), id)


@dataclass
class Conversation:
    """What the model says, and what the program sends after each reply but the last."""

    replies: list
    then: list

    @property
    def answer(self):
        return self.replies[-1].text


FIRST = Conversation([Reply("Let me look.", [stock("call_first")]), Reply("17 are left.")], ["17 units"])
SECOND = Conversation([Reply("One moment.", [stock("call_number_2")]), Reply("None is left.")], ["0 units"])


class Client:
    """Keeps its history as the provider's tutorial does."""

    def __init__(self, url, way, stream=False, opening=USER):
        self.protocol, self.is_linked, self.stream = way.split()[-1], way.startswith("linked"), stream
        if self.protocol == "messages":
            self.sdk = ANTHROPIC.with_options(base_url=url.removesuffix("/v1"))
        else:
            self.sdk = OPENAI.with_options(base_url=url)
        self.history, self.link, self.ids, self.text, self.reply = [opening], {}, [], None, None

    def ask(self):
        body = request(self.protocol, self.history, tools=[tool(self.protocol)], **self.link)
        if self.protocol == "chat":
            completions = self.sdk.chat.completions
            if self.stream:
                state = openai.lib.streaming.chat.ChatCompletionStreamState()
                for chunk in completions.create(**body, stream=True):
                    state.handle_chunk(chunk)
            self.reply = state.get_final_completion() if self.stream else completions.create(**body)
            message = self.reply.choices[0].message
            self.text, self.ids = message.content, [call.id for call in message.tool_calls or []]
            self.history.append(message.model_dump(exclude_none=True))
        elif self.protocol == "responses":
            reply = self.sdk.responses.create(**body, stream=self.stream)
            self.reply = reply = list(reply)[-1].response if self.stream else reply
            self.text = reply.output_text
            self.ids = [item.call_id for item in reply.output if item.type == "function_call"]
            self.history += [item.model_dump(exclude_none=True) for item in reply.output]
            if self.is_linked:
                self.history, self.link = [], {"previous_response_id": reply.id}
        else:
            if self.stream:
                with self.sdk.messages.stream(**body) as events:
                    self.reply = events.get_final_message()
            else:
                self.reply = self.sdk.messages.create(**body)
            blocks = [block.model_dump(exclude_none=True) for block in self.reply.content]
            self.text = "".join(block.get("text", "") for block in blocks)
            self.ids = [block["id"] for block in blocks if block["type"] == "tool_use"]
            self.history.append({"role": "assistant", "content": blocks})
        return self

    def tell(self, text):
        """The results of the last reply's calls, or else the user's next words."""
        results = [(id, f"{text} #{number}") for number, id in enumerate(self.ids)]
        if not results:
            self.history.append({"role": "user", "content": text})
        elif self.protocol == "chat":
            self.history += [{"role": "tool", "tool_call_id": id, "content": t} for id, t in results]
        elif self.protocol == "responses":
            self.history += [
                {"type": "function_call_output", "call_id": id, "output": t} for id, t in results
            ]
        else:
            blocks = [{"type": "tool_result", "tool_use_id": id, "content": t} for id, t in results]
            self.history.append({"role": "user", "content": blocks})
        return self

    def play(self, conversation):
        self.ask()
        for text in conversation.then:
            self.tell(text).ask()
        return self.text


@pytest.fixture
def replaying(tmp_path, monkeypatch):
    """Records the conversations in turn. Yields a maker of clients of their replay, and its source."""
    sources, numbers = [], itertools.count()

    def kept(replay):
        sources.append(ReplaySource(replay))
        return sources[-1]

    monkeypatch.setattr("arena.own_agent.proxy.ReplaySource", kept)

    @contextlib.contextmanager
    def replay(way, *conversations, stream=False, opening=USER, sent=lambda play: play):
        folder = tmp_path / str(next(numbers))
        replies = iter([reply for each in conversations for reply in each.replies])
        with (
            provider(lambda seen: sent(spoken(seen.protocol, seen.body, next(replies)))) as stand_in,
            gateway(folder / "live", "live", upstream=stand_in.url) as url,
        ):
            for each in conversations:
                assert Client(url, way, stream, opening).play(each) == each.answer
        with gateway(folder / "replay", "replay", recording=folder / "live") as url:
            yield (lambda **changes: Client(url, way, stream, **{"opening": opening} | changes)), sources[-1]

    return replay


@every_way
@whole_and_streamed
def test_only_the_second_and_then_the_first(replaying, way, stream):
    with replaying(way, FIRST, SECOND, stream=stream) as (client, source):
        assert (client().play(SECOND), source.unplayed()) == (SECOND.answer, 2)
        assert (client().play(FIRST), source.unplayed()) == (FIRST.answer, 0)
        with pytest.raises(MISSES, match="more often than it was recorded"):
            client().ask()


@every_way
def test_many_at_once_that_stay_alike_for_a_while(replaying, way):
    conversations = [
        Conversation(
            [
                Reply(f"Looking {n}.", [stock(f"call_{n}_one"), stock(f"call_{n}_two", "B2")]),
                Reply(f"Said in way {n % 4}."),
                Reply(calls=[stock(f"call_{n}_three")]),
                Reply(f"Answer {n}."),
            ],
            [f"{n % 2} units", "And now?", f"{n} units"],
        )
        for n in range(8)
    ]
    with replaying(way, *conversations) as (client, source), ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda each: client().play(each), reversed(conversations)))
        assert (answers, source.unplayed()) == ([each.answer for each in reversed(conversations)], 0)


OPENINGS = {
    "words alone": (Reply("Which store?"), Reply("Of which store?")),
    "only the first has words": (
        Reply("Let me look.", [stock("call_first")]),
        Reply(calls=[stock("call_two")]),
    ),
    "only the second has words": (
        Reply(calls=[stock("call_first")]),
        Reply("A moment.", [stock("call_two")]),
    ),
    "short ids that sort the other way": (
        Reply(calls=[stock("1"), stock("2", "B2")]),
        Reply(calls=[stock("9"), stock("17", "B2")]),
    ),
    "reasoning": tuple(
        Reply(calls=[stock(f"call_{n}_th")], quirks=Quirks(reasoning=f"Thought {n}.")) for n in range(2)
    ),
}


@every_way
@pytest.mark.parametrize("opening", OPENINGS)
def test_however_the_first_replies_differ(replaying, way, opening):
    first, second = (
        replace(each, replies=[reply, each.replies[1]])
        for each, reply in zip((FIRST, SECOND), OPENINGS[opening], strict=True)
    )
    with replaying(way, first, second, stream=True) as (client, _):
        assert [client().play(each) for each in (second, first)] == [second.answer, first.answer]


@every_way
def test_the_first_need_not_have_gone_on(replaying, way):
    short = Conversation([Reply("Which store?")], [])
    long = Conversation([Reply("Of which store?"), Reply("17 are left.")], ["The north one."])
    with replaying(way, short, long) as (client, source):
        assert (client().play(long), source.unplayed()) == (long.answer, 1)


def edited(old, new):
    def change(client):
        text = json.dumps([client.history, client.link])
        assert old in text
        client.history, client.link = json.loads(text.replace(old, new))

    return change


CHANGES = {
    "another result": edited("0 units", "1 units"),
    "an id that it was never given": edited("call_first", "call_made_up"),
    "the id of the reply that it was not given": edited("call_first", "call_number_2"),
    "one more message": lambda client: client.history.append({"role": "user", "content": "Hurry."}),
    "another setting": lambda client: client.link.update(metadata={"user_id": "7"}),
}
CHANGES_TO_THE_ECHO = {
    "the model's words cut": edited("Let me look.", "Let me"),
    "the model's words dropped": edited("Let me look.", ""),
    "the words of the reply that it was not given": edited("Let me look.", "One moment."),
    "other arguments": edited("A1", "A2"),
}


@every_way
def test_any_real_change_still_misses(replaying, way):
    changes = CHANGES if way.startswith("linked") else CHANGES | CHANGES_TO_THE_ECHO
    with replaying(way, FIRST, SECOND) as (make, source):
        client = make().ask().tell("0 units")
        history, link = client.history, client.link
        for change in changes.values():
            client.history, client.link = list(history), dict(link)
            change(client)
            with pytest.raises(MISSES, match="not in the recording"):
                client.ask()
        client.history, client.link = history, link
        assert (source.unplayed(), client.ask().text) == (3, SECOND.answer)


@every_way
def test_a_reply_that_made_another_call_is_no_twin(replaying, way):
    """The second answer is about a call that this client never ran."""
    other = replace(SECOND, replies=[Reply("One moment.", [stock("call_number_2", "B2")]), SECOND.replies[1]])
    with replaying(way, FIRST, other) as (client, _), pytest.raises(MISSES, match="not in the recording"):
        client().play(other)


@every_way
def test_a_reply_to_another_question_is_no_twin(replaying, way):
    first = Conversation([*FIRST.replies, Reply("Good."), Reply("Bye.")], ["17 units", "Thanks.", "One."])
    second = Conversation([*SECOND.replies, Reply("Sorry."), Reply("Later.")], ["0 units", "Thanks.", "Two."])
    with replaying(way, first, second) as (client, _), pytest.raises(MISSES, match="not in the recording"):
        client().play(replace(first, then=["17 units", "Thanks.", "Two."]))


@every_way
def test_a_request_sent_twice_does_not_use_up_its_twins_reply(replaying, way):
    with replaying(way, FIRST, replace(SECOND, then=FIRST.then)) as (make, source):
        client = make().ask().tell("17 units")
        sent = list(client.history), dict(client.link)
        client.ask()
        client.history, client.link = sent
        with pytest.raises(MISSES, match="more often than it was recorded"):
            client.ask()
        assert source.unplayed() == 2


def in_small_chunks(play):
    if isinstance(play.body, bytes):
        return play
    body = b"".join(play.body)
    return Play([body[start : start + 7] for start in range(0, len(body), 7)], headers=SSE)


@every_way
@whole_and_streamed
def test_later_replies_name_the_ids_that_the_client_has(replaying, tmp_path, way, stream):
    later = [Reply("So says call_number_2."), Reply("As call_number_2 said, none.")]
    second = Conversation([SECOND.replies[0], *later], ["0 units", "Sure?"])
    with replaying(way, FIRST, second, stream=stream, sent=in_small_chunks) as (make, _):
        client = make().ask()
        link = client.link.get("previous_response_id")
        assert client.tell("0 units").ask().text == "So says call_first."
        assert getattr(client.reply, "previous_response_id", None) == link
        assert client.tell("Sure?").ask().text == "As call_first said, none."
    for exchange in recorded(tmp_path / "0/replay"):
        assert b"call_number_2" not in exchange.request + exchange.response
        assert PROTOCOLS[exchange.protocol].read_reply(exchange.response).reply.text == exchange.reply.text
        assert not stream or b"".join(exchange.chunks()) == exchange.response


def test_twins_whose_prompt_held_a_key(replaying):
    with replaying("chat", FIRST, SECOND, opening={"role": "user", "content": f"Use {KEY} now."}) as (
        client,
        _,
    ):
        assert (
            client(opening={"role": "user", "content": "Use another-key now."}).play(SECOND) == SECOND.answer
        )
