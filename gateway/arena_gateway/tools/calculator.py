"""Arithmetic, evaluated from the syntax tree, with bounded work."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from arena_gateway.conversation import Tool

SPEC = Tool(
    "calculator",
    "Evaluate an arithmetic expression.",
    {
        "type": "object",
        "properties": {"expression": {"type": "string", "description": "For example (2 + 3) * 4."}},
        "required": ["expression"],
    },
)

LONGEST_EXPRESSION = 400
LARGEST_MAGNITUDE = 1e100

_BINARY: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_NOT_ARITHMETIC = "only numbers, parentheses and + - * / // % ** are allowed"


def run(arguments: dict[str, Any]) -> str:
    expression = arguments.get("expression")
    if not isinstance(expression, str):
        return "Error: the expression must be text."
    if len(expression) > LONGEST_EXPRESSION:
        return f"Error: the expression is longer than {LONGEST_EXPRESSION} characters."
    try:
        value = _evaluate(ast.parse(expression.strip(), mode="eval").body)
    except ZeroDivisionError:
        return "Error: division by zero."
    except OverflowError:
        return "Error: the result is too large."
    except (SyntaxError, ValueError, MemoryError):
        return f"Error: {_NOT_ARITHMETIC}."
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _evaluate(node: ast.expr) -> float:
    value: float
    match node:
        case ast.Constant(value=int(number) | float(number)) if not isinstance(number, bool):
            value = number
        case ast.UnaryOp(op=ast.USub()):
            value = -_evaluate(node.operand)
        case ast.UnaryOp(op=ast.UAdd()):
            value = _evaluate(node.operand)
        case ast.BinOp() if type(node.op) in _BINARY:
            left, right = _evaluate(node.left), _evaluate(node.right)
            if isinstance(node.op, ast.Pow) and left:
                math.pow(left, right)  # refuses at once what is huge or complex
            value = _BINARY[type(node.op)](left, right)
        case _:
            raise ValueError(_NOT_ARITHMETIC)
    if abs(value) > LARGEST_MAGNITUDE:
        raise OverflowError
    return value
