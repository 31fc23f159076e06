"""The help desk's twelve tools, as typed functions. Its policy and conversation are in help_desk.toml."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass
from types import FunctionType
from typing import Annotated, Any, Literal, get_args, get_origin

from provider import Json
from runner import ran

Tool = Callable[..., str]
Harbour = Literal["KLD", "SLT", "GNT", "EDR", "MRN"]
Fare = Literal["saver", "standard", "flex"]


@dataclass
class Payment:
    method: str = field(metadata={"description": "Its id, such as card-1234."})
    amount: float = field(metadata={"description": "In crowns."})


def get_account(account: str) -> str:
    """An account's tier, means of payment and bookings.

    Args:
        account: The account number, such as A-10482.
    """
    return ran("get_account", **locals())


def get_booking(reference: str) -> str:
    """A booking's sailing, passengers, vehicle, extras and payments.

    Args:
        reference: The booking's reference, such as BK1A2B.
    """
    return ran("get_booking", **locals())


def search_sailings(origin: Harbour, destination: Harbour, day: str) -> str:
    """The sailings between two harbours on one day, with their free places.

    Args:
        origin: A harbour's code.
        destination: A harbour's code.
        day: Such as 14 March.
    """
    return ran("search_sailings", **locals())


def get_sailing_status(sailing: str) -> str:
    """Whether a sailing is on time, late or cancelled, and why.

    Args:
        sailing: The sailing's number, such as S-101.
    """
    return ran("get_sailing_status", **locals())


def get_quote(
    account: str, sailing: str, fare: Fare, adults: int, children: int, reference: str | None = None
) -> str:
    """The price of a new booking, or with a reference the cost of moving that booking.

    Args:
        account: The account number, such as A-10482.
        sailing: The sailing's number, such as S-101.
        fare: The fare of all passengers.
        adults: Passengers of 16 or over.
        children: Passengers of 4 to 15.
        reference: The booking's reference, such as BK1A2B.
    """
    return ran("get_quote", **locals())


def create_booking(
    account: str, sailing: str, fare: Fare, adults: int, children: int, payments: list[Payment]
) -> str:
    """Book a sailing, and take the payment.

    Args:
        account: The account number, such as A-10482.
        sailing: The sailing's number, such as S-101.
        fare: The fare of all passengers.
        adults: Passengers of 16 or over.
        children: Passengers of 4 to 15.
        payments: What to take from each means of payment.
    """
    return ran("create_booking", **locals())


def change_sailing(reference: str, sailing: str, method: str) -> str:
    """Move a booking to another sailing, and take any cost.

    Args:
        reference: The booking's reference, such as BK1A2B.
        sailing: The sailing's number, such as S-101.
        method: Its id, such as card-1234.
    """
    return ran("change_sailing", **locals())


def add_vehicle(reference: str, registration: str, length_cm: int, method: str) -> str:
    """Add a vehicle to a booking, and take its fare.

    Args:
        reference: The booking's reference, such as BK1A2B.
        registration: As on the plate.
        length_cm: With any trailer.
        method: Its id, such as card-1234.
    """
    return ran("add_vehicle", **locals())


def add_extra(
    reference: str, kind: Literal["cabin", "bicycle", "kennel", "assistance"], count: int, method: str
) -> str:
    """Add a cabin, a bicycle, a kennel or assistance to a booking, and take its price.

    Args:
        reference: The booking's reference, such as BK1A2B.
        kind: What to add.
        count: How many.
        method: Its id, such as card-1234.
    """
    return ran("add_extra", **locals())


def cancel_booking(reference: str, reason: Literal["customer", "line"]) -> str:
    """Cancel a booking. This pays no refund.

    Args:
        reference: The booking's reference, such as BK1A2B.
        reason: Whose decision it was.
    """
    return ran("cancel_booking", **locals())


def pay_customer(reference: str, kind: Literal["refund", "compensation"], amount: float) -> str:
    """Pay a refund to the means of payment that was used, or compensation as a voucher.

    Args:
        reference: The booking's reference, such as BK1A2B.
        kind: Why it is paid.
        amount: In crowns.
    """
    return ran("pay_customer", **locals())


def open_case(
    account: str,
    topic: Literal["freight", "claim", "injury", "complaint", "misuse", "lost_property", "other"],
    summary: str,
) -> str:
    """Pass a case to the duty desk, or report lost property.

    Args:
        account: The account number, such as A-10482.
        topic: What it is about.
        summary: All that the desk needs in order to act.
    """
    return ran("open_case", **locals())


TOOLS: dict[str, Tool] = {
    "get_account": get_account,
    "get_booking": get_booking,
    "search_sailings": search_sailings,
    "get_sailing_status": get_sailing_status,
    "get_quote": get_quote,
    "create_booking": create_booking,
    "change_sailing": change_sailing,
    "add_vehicle": add_vehicle,
    "add_extra": add_extra,
    "cancel_booking": cancel_booking,
    "pay_customer": pay_customer,
    "open_case": open_case,
}


# The same tools, for the frameworks that do not read parameters from a docstring.


def annotated(tool: Tool, mark: Callable[[str], object]) -> Tool:
    """The function as if it were written with `Annotated[type, mark(description)]`, and no Args."""
    summary, descriptions = _documented(tool)
    copy = FunctionType(tool.__code__, tool.__globals__, tool.__name__, tool.__defaults__)
    copy.__doc__ = summary
    copy.__annotations__ = tool.__annotations__ | {
        name: Annotated[tool.__annotations__[name], mark(text)] for name, text in descriptions.items()
    }
    return copy


def declared(tool: Tool) -> tuple[str, Json]:
    """Its description, and the JSON Schema of its parameters."""
    summary, descriptions = _documented(tool)
    return summary, _object(tool, descriptions)


def _documented(tool: Tool) -> tuple[str, dict[str, str]]:
    summary, _, entries = (inspect.getdoc(tool) or "").partition("\n\nArgs:\n")
    return summary, dict(line.strip().split(": ", 1) for line in entries.splitlines())


def _object(taker: Any, descriptions: dict[str, str]) -> Json:
    parameters = inspect.signature(taker).parameters.values()
    return {
        "type": "object",
        "properties": {
            each.name: _schema(each.annotation) | {"description": descriptions[each.name]}
            for each in parameters
        },
        "required": [each.name for each in parameters if each.default is each.empty],
    }


def _schema(hint: Any) -> Json:
    if get_origin(hint) is Literal:
        return {"type": "string", "enum": list(get_args(hint))}
    if get_origin(hint) is list:
        return {"type": "array", "items": _schema(*get_args(hint))}
    if is_dataclass(hint):
        return _object(hint, {each.name: each.metadata["description"] for each in fields(hint)})
    return {"type": {str: "string", str | None: "string", int: "integer", float: "number"}[hint]}
