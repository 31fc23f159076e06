"""The ids of a response's items, by which a later request may name them."""

from arena_gateway.conversation import Message, Reply

CALL_PREFIXES = {"function_call": "fc", "custom_tool_call": "ctc"}  # of an item's id, by its type


def item_id(reply_id: str, call: int | None = None, prefix: str = "fc") -> str:
    """The id of a reply's text, or of its call with this index."""
    stem = reply_id.rpartition("_")[2]
    return f"msg_{stem}" if call is None else f"{prefix}_{stem}{call:02x}"


def reasoning_id(reply_id: str) -> str:
    return f"rs_{reply_id.rpartition('_')[2]}"


def of_reply(reply_id: str, reply: Reply) -> dict[str, Message]:
    items = {
        item_id(reply_id, index, prefix): Message("assistant", calls=[call])
        for index, call in enumerate(reply.calls)
        for prefix in CALL_PREFIXES.values()
    }
    items[item_id(reply_id)] = Message("assistant", reply.text or "")
    items[reasoning_id(reply_id)] = Message("assistant")  # it adds nothing that is read
    return items
