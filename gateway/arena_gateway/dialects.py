"""Gives a scripted reply the form that a framework's loop expects of its model."""

import ast
import json
import keyword
from collections.abc import Callable

from arena_gateway.conversation import Call, Reply
from arena_gateway.spec import DialectName


class NoForm(Exception):
    """The reply cannot be written in this dialect and stay the same fault."""


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def is_python_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


def _native(reply: Reply) -> Reply:
    return reply


def _final_answer(reply: Reply) -> Reply:
    if reply.calls or not reply.text:
        return reply
    return Reply(calls=[Call("final_answer", compact_json({"answer": reply.text}))])


def _code(reply: Reply) -> Reply:
    if reply.calls:
        statements = [_statement(call) for call in reply.calls]
        if len(statements) > 1 and not all(map(_compiles, statements)):
            raise NoForm("in code, one malformed call stops the whole batch from parsing")
        thought, code = reply.text or "I will use the tools.", "\n".join(statements)
    elif reply.text:
        thought, code = "I have the answer.", f"final_answer({_literal(reply.text)})"
    else:
        return reply
    return Reply(text=f"Thought: {thought}\n<code>\n{code}\n</code>")


def _statement(call: Call) -> str:
    if not is_python_name(call.name):
        raise NoForm(f"code cannot call a tool named {call.name!r}")
    try:
        arguments = json.loads(call.arguments)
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
    except (SyntaxError, ValueError):
        return False
    return True


RENDERERS: dict[DialectName, Callable[[Reply], Reply]] = {
    "native": _native,
    "final_answer": _final_answer,
    "code": _code,
}
