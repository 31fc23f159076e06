"""A model's replies as an item's script."""

from collections.abc import Callable, Iterable
from typing import Any

from arena.arenas import limits
from arena.importing import ItemData
from arena_gateway.conversation import Call, Reply
from arena_gateway.protocols.reading import load

_DEEPEST_ARGUMENTS = limits.DEEPEST_NESTING - 8  # an arena's own levels stand around them


def script_of(replies: Iterable[Reply], is_answer: Callable[[str], bool] = bool) -> ItemData:
    """Up to the first answer, since that is where most frameworks stop."""
    steps: list[dict[str, Any]] = []
    for reply in replies:
        if reply.calls:
            ids = [call.id for call in reply.calls]
            calls = [_call(call, keep_id=not call.id or ids.count(call.id) > 1) for call in reply.calls]
            beside = {"text": reply.text} if reply.text else {}
            steps.append({"call": calls if len(calls) > 1 else calls[0]} | beside)
        else:
            steps.append({"say": reply.text or ""})
            if reply.text and is_answer(reply.text):
                break
    return {"script": steps} if steps and steps[-1].get("say") else {"script": steps, "expect": "any"}


def arguments_of(call: Call) -> dict[str, Any] | None:
    """None where an arena file could hold them only as text."""
    arguments = load(call.arguments)
    try:
        limits.count_values(arguments, _DEEPEST_ARGUMENTS)
    except ValueError:
        return None
    return arguments


def _call(call: Call, keep_id: bool) -> dict[str, Any]:
    """An id is kept only where it is itself a mistake."""
    arguments = arguments_of(call)
    form: dict[str, Any] = (
        {"raw_arguments": call.arguments} if arguments is None else {"arguments": arguments}
    )
    return {"tool": call.name} | form | ({"id": call.id} if keep_id and call.id is not None else {})
