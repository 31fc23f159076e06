"""The conversations that a provider keeps for requests that name a previous reply, or an item of one."""

from collections import OrderedDict

from msgspec import Struct
from msgspec.structs import replace

from arena_gateway.conversation import Message, Prompt, Reasoning, Reply, Tool, join_assistant_turns
from arena_gateway.protocols import PROTOCOLS, Protocol

LARGEST_HISTORY = 64 * 2**20  # characters
_MESSAGE_OVERHEAD = 256


class _Kept(Struct):
    messages: list[Message]
    items: dict[str, Message]
    size: int
    preamble: list[Message]  # these two are kept only in a thread
    tools: list[Tool]


class History:
    """Past its size it forgets the conversations used longest ago, as a provider lets old ones expire."""

    def __init__(self, largest: int = LARGEST_HISTORY) -> None:
        self._kept: OrderedDict[str, _Kept] = OrderedDict()
        self._items: dict[str, Message] = {}
        self._room = largest
        self.reasoning: dict[str | None, Reasoning] = {}  # by the id of each call that it led to

    def expand(self, prompt: Prompt) -> Prompt:
        """The prompt as the model sees it, and as it is billed."""
        if prompt.previous_reply is None and not any(message.reference for message in prompt.messages):
            return prompt
        preamble, own = prompt.messages[: prompt.preamble], prompt.messages[prompt.preamble :]
        protocol, earlier, tools = PROTOCOLS[prompt.protocol], [], prompt.tools
        if prompt.previous_reply:
            kept = self._conversation(prompt.previous_reply, protocol)
            earlier, preamble, tools = kept.messages, kept.preamble or preamble, kept.tools or tools
        resolved = join_assistant_turns(
            [self._item(each.reference, protocol) if each.reference else each for each in own]
        )
        messages = [*preamble, *earlier, *resolved]
        return replace(prompt, messages=messages, preamble=len(preamble), inherited=len(earlier), tools=tools)

    def remember(self, reply_id: str, expanded: Prompt, reply: Reply) -> None:
        if reply.quirks.reasoning or self.reasoning:
            self._remember_reasoning(reply_id, reply)
        if not expanded.store:
            return
        text = reply.text or ""
        messages = [*expanded.messages[expanded.preamble :], Message("assistant", text, reply.calls)]
        items = PROTOCOLS[expanded.protocol].stored_items(reply_id, reply)
        if reply_id in self._kept:  # some servers give every reply the same id
            self._forget(reply_id)
        kept = self._kept[reply_id] = _Kept(messages, items, sum(map(_size, messages)), [], [])
        if expanded.thread:
            kept.preamble, kept.tools = expanded.messages[: expanded.preamble], expanded.tools
            kept.size += sum(map(_size, kept.preamble)) + expanded.tools_bytes
        self._items |= items
        self._room -= kept.size
        while self._room < 0 and len(self._kept) > 1:
            self._forget(next(iter(self._kept)))

    def _remember_reasoning(self, reply_id: str, reply: Reply) -> None:
        for call in reply.calls:
            if reply.quirks.reasoning:
                self.reasoning[call.id] = Reasoning(reply_id, reply.quirks.reasoning)
            else:  # a script may use an id again
                self.reasoning.pop(call.id, None)

    def _conversation(self, reply_id: str, protocol: Protocol) -> _Kept:
        if reply_id not in self._kept:
            raise protocol.unknown_reply(reply_id)
        self._kept.move_to_end(reply_id)
        return self._kept[reply_id]

    def _item(self, reference: str, protocol: Protocol) -> Message:
        if reference not in self._items:
            raise protocol.unknown_item(reference)
        return self._items[reference]

    def _forget(self, reply_id: str) -> None:
        kept = self._kept.pop(reply_id)
        self._room += kept.size
        for reference in kept.items:
            self._items.pop(reference, None)  # ids that end alike have the same items


def _size(message: Message) -> int:
    calls = sum(
        _MESSAGE_OVERHEAD + len(call.name) + len(call.arguments) + len(call.id or "")
        for call in message.calls
    )
    return _MESSAGE_OVERHEAD + len(message.text) + len(message.call_id or "") + calls
