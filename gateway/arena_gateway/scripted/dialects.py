"""Gives a scripted reply the form that a framework's loop expects of its model."""

import ast
import json
import keyword
from collections.abc import Callable

from msgspec.structs import replace

from arena_gateway.conversation import Call, Reply, compact_json
from arena_gateway.scripted.truncation import cut_place
from arena_gateway.spec import DialectName


class NoForm(Exception):
    """The reply cannot be written in this dialect and stay the same fault."""


def is_python_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def _native(reply: Reply) -> Reply:
    return reply


def _final_answer(reply: Reply) -> Reply:
    if reply.calls or not reply.text or reply.quirks.refusal:
        return reply
    return Reply(calls=[Call("final_answer", compact_json({"answer": reply.text}))], quirks=reply.quirks)


def _code(reply: Reply) -> Reply:
    if reply.quirks.refusal or not (reply.calls or reply.text):
        return reply
    if reply.calls:
        thought, statements = reply.text or "I will use the tools.", _statements(reply)
    else:
        thought, statements = "I have the answer.", [f"final_answer({_literal(reply.text)})"]
    text, quirks = f"Thought: {thought}\n<code>\n" + "\n".join(statements), reply.quirks
    if quirks.cut:
        quirks = replace(quirks, cut_at=len(text) - len(statements[-1]) + _cut_place(statements[-1]))
    return Reply(text=f"{text}\n</code>", quirks=quirks)


def _statements(reply: Reply) -> list[str]:
    if reply.quirks.packing:
        raise NoForm("in code, calls are text, so a stream has none to pack")
    if reply.quirks.reasoning:
        raise NoForm("in code, calls are text, so no reasoning has to come back with them")
    if reply.has_odd_ids:
        raise NoForm("in code, calls have no ids")
    statements = [_statement(call) for call in reply.calls]
    if len(statements) > 1 and not all(map(_compiles, statements)):
        raise NoForm("in code, one malformed call stops the whole batch from parsing")
    return statements


def _cut_place(statement: str) -> int:
    if not _compiles(statement):
        return len(statement) // 2
    *_, call = (node for node in ast.walk(ast.parse(statement)) if isinstance(node, ast.Call))
    values = [*call.args, *(each.value for each in call.keywords)]
    if not values:
        raise NoForm("the last call has no arguments to cut")
    offsets = values[0].col_offset, values[0].end_col_offset  # in bytes
    start, end = (len(statement.encode()[:offset].decode()) for offset in offsets)
    return cut_place(start, end, len(values) > 1)


def _statement(call: Call) -> str:
    if not is_python_name(call.name):
        raise NoForm(f"code cannot call a tool named {call.name!r}")
    try:
        arguments = json.loads(call.arguments)
    except RecursionError:
        raise NoForm("these arguments are nested too deeply for code") from None
    except ValueError:
        statement = f"print({call.name}({call.arguments}))"
        if _compiles(statement):
            raise NoForm("these arguments are not JSON, but they are valid code") from None
        return statement
    if not isinstance(arguments, dict):
        listed = _literal(arguments)
    elif all(map(is_python_name, arguments)):
        listed = ", ".join(f"{name}={_literal(value)}" for name, value in arguments.items())
    else:
        listed = f"**{_literal(arguments)}"
    return f"print({call.name}({listed}))"


def _literal(value: object) -> str:
    # Text must not close the code block, or trip the stop sequences that code agents send.
    source = repr(value).replace("</code>", r"\x3c/code>")
    return source.replace("Observation:", r"Observation\x3a").replace("Calling tools:", r"Calling tools\x3a")


def _compiles(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two: nested too deeply
        return False
    return True


RENDERERS: dict[DialectName, Callable[[Reply], Reply]] = {
    "native": _native,
    "final_answer": _final_answer,
    "code": _code,
}
