"""What a request and a reply mean, whichever protocol carried them."""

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


class Tool(Struct):
    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    strict: bool = False


class Prompt(Struct, kw_only=True):
    model: str
    messages: list[Message]
    tools: list[Tool] = []
    tool_choice: str | None = None  # auto, none, required, or a tool's name
    response_format: dict[str, Any] | None = None  # name, schema and strict
    temperature: float | None = None
    stop: list[str] = []
    sampling: dict[str, Any] = {}  # every sampling setting but the temperature, by its name on the wire
    stream: bool = False
    previous_reply: str | None = None  # the id of a reply whose conversation this request continues
    # How much of the body each took; the rest of it is settings.
    messages_bytes: int = 0
    tools_bytes: int = 0

    def text_of(self, role: Role) -> str:
        return "\n".join(message.text for message in self.messages if message.role == role)


class Reply(Struct, frozen=True, omit_defaults=True):
    text: str | None = None
    calls: list[Call] = []
    fault: str | None = None  # what is wrong with a scripted answer


class Usage(Struct, frozen=True):
    prompt: int
    completion: int
    estimated: bool = True  # false where the counts are a provider's own
    cache_read: int = 0  # both are parts of `prompt`
    cache_write: int = 0


class Reading(Struct, kw_only=True):
    """What a reply's bytes say, whole or streamed, ours or a provider's."""

    reply: Reply | None = None
    usage: Usage | None = None  # None: the reply reports none
    id: str | None = None
    model: str | None = None
    complete: bool = False  # a whole body, or a stream that reached its last event
    error: str | None = None  # the message of an error body or event


class Refusal(Exception):
    """A request that gets an error. Each protocol puts it in its provider's envelope."""

    def __init__(
        self, message: str, *, status: int = 400, param: str | None = None, code: str | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.status = status
        self.param = param
        self.code = code
