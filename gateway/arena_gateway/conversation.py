"""What a request and a reply mean, whichever protocol carried them."""

import json
from itertools import groupby
from typing import Any, Literal

from msgspec import Struct

Role = Literal["system", "user", "assistant", "tool"]


class Call(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: str  # as on the wire, so not always JSON
    id: str | None = None
    fault: str | None = None  # what is wrong with a scripted call
    delegate: str | None = None  # the role that a scripted call hands work to


class Message(Struct):
    role: Role
    text: str = ""
    calls: list[Call] = []
    call_id: str | None = None
    reference: str | None = None  # the message stands for this item of an earlier reply
    running: bool = False  # a result that leaves its call open, for another to follow
    has_media: bool = False  # an image, a sound or a file stands beside its text


class Tool(Struct):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    strict: bool = False
    deferred: bool = False  # the model is not shown it until a search finds it


class Prompt(Struct, kw_only=True):
    protocol: str
    model: str
    messages: list[Message]
    preamble: int = 0  # how many of the first messages came from a field beside the conversation
    tools: list[Tool] = []
    tool_choice: str | None = None  # auto, none, required, or a tool's name
    single_call: bool = False  # a reply has room for only one call
    response_format: dict[str, Any] | None = None  # name, schema and strict
    temperature: float | None = None
    stop: list[str] = []
    sampling: dict[str, Any] = {}  # every sampling setting but the temperature, by its name on the wire
    stream: bool = False
    store: bool = False  # the provider keeps the conversation, for a later request to continue
    previous_reply: str | None = None  # the id of a reply whose conversation this request continues
    thread: bool = False  # the kept conversation includes its preamble and its tools
    inherited: int = 0  # how many messages, after the preamble, came from the kept conversation
    # How much of the body each took; the rest of it is settings.
    messages_bytes: int = 0
    tools_bytes: int = 0
    wire: Any = None  # the request in its protocol's own types, for that protocol alone to read

    @property
    def shown_tools(self) -> list[Tool]:
        return [tool for tool in self.tools if not tool.deferred]

    @property
    def names_a_tool(self) -> bool:
        return self.tool_choice not in (None, "auto", "none", "required")

    def text_of(self, role: Role) -> str:
        return "\n".join(message.text for message in self.messages if message.role == role)


# end: the body ends cleanly, with no last event. reset: the connection breaks. stall: nothing more comes.
# error: an error event follows. length: the token limit is reached, and the reply says so.
Cut = Literal["end", "reset", "stall", "error", "length"]
Packing = Literal["one_index", "one_chunk"]
Omission = Literal["usage", "choices"]


class Quirks(Struct, frozen=True, omit_defaults=True):
    """How a scripted reply departs from the plain form."""

    cut: Cut | None = None  # inside the last call's arguments, or else inside the text
    packing: Packing | None = None  # of several calls in a stream
    omit: Omission | None = None
    refusal: bool = False  # the text comes as a refusal
    reasoning: str | None = None  # comes first, and later requests must send it back
    cut_at: int | None = None  # set by a dialect that writes calls as text: where in the text the cut falls

    def __bool__(self) -> bool:
        return self != PLAIN

    @property
    def is_fault(self) -> bool:
        """Whether the reply fails to deliver what the model meant."""
        return self.cut is not None or self.omit == "choices"

    @property
    def breaks_off(self) -> bool:
        """Whether the reply never reaches its proper end."""
        return self.cut not in (None, "length")


PLAIN = Quirks()


class Reply(Struct, frozen=True, omit_defaults=True):
    text: str | None = None
    calls: list[Call] = []
    fault: str | None = None  # what is wrong with a scripted answer
    quirks: Quirks = PLAIN

    @property
    def has_odd_ids(self) -> bool:
        """Whether a call has an empty id, or that of another."""
        ids = [call.id for call in self.calls if call.id is not None]
        return "" in ids or len(set(ids)) < len(ids)


class Reasoning(Struct, frozen=True):
    """What the model thought before it made a reply's calls."""

    reply_id: str
    text: str


class Usage(Struct, frozen=True):
    prompt: int
    completion: int
    estimated: bool = True  # false where the counts are a provider's own
    cache_read: int = 0  # both are parts of `prompt`
    cache_write: int = 0


class Completion(Struct, frozen=True):
    """All that a protocol needs to write a reply."""

    id: str
    prompt: Prompt
    reply: Reply
    usage: Usage
    stop_sequence: str | None = None  # the one that ended the text


class Meter(Struct, frozen=True):
    """What a reply reports of one pass through a model. Most replies take one."""

    format: str  # the name of its route
    usage: dict[str, Any]  # as the provider wrote it
    model: str = ""  # where it is not the reply's own
    service_tier: str = ""
    tool_uses: dict[str, int] = {}  # of the provider's own tools, by the price list's name for each


class Reading(Struct, kw_only=True):
    """What a reply's bytes say, whole or streamed, ours or a provider's."""

    reply: Reply | None = None
    meters: list[Meter] = []
    aside: str = ""  # what else the model wrote and is billed for: its reasoning, and further choices
    id: str | None = None
    model: str | None = None
    complete: bool = False  # a whole body, or a stream that reached its last event
    truncated: bool = False  # the model reached its limit of tokens
    error: str | None = None  # the message of an error body or event


ErrorName = Literal["overflow", "no_credit", "overload"]


class ApiError(Exception):
    """A request that gets an error. Each protocol puts it in its provider's envelope."""

    def __init__(
        self,
        message: str,
        *,
        status: int = 400,
        param: str | None = None,
        code: str | None = None,
        type: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.param = param
        self.code = code
        self.type = type  # None: the one that goes with the status
        self.request_id: str | None = None  # for an envelope that repeats the reply's header


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def join_assistant_turns(messages: list[Message]) -> list[Message]:
    """Makes one message of a turn's text and calls, for the protocols that list them apart."""
    joined: list[Message] = []
    for is_turn, run in groupby(
        messages, lambda message: message.role == "assistant" and not message.reference
    ):
        parts = list(run)
        if is_turn and len(parts) > 1:
            text = "\n".join(part.text for part in parts if part.text)
            parts = [Message("assistant", text, [call for part in parts for call in part.calls])]
        joined += parts
    return joined
