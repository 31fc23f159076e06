"""What counts as text that the model is no longer sent."""

import json
import textwrap

import pytest

from arena.compare.text.lost_text import lost_text
from arena.compare.text.sent import read_outline
from arena.report.trial.outline import outline
from arena_gateway.capture import Exchange

RULES = "Never refund more than the order's price. Ask before you cancel an order, and be brief."
CITY = {"type": "string", "description": "The city's name."}


def tool(name, description="Looks it up.", **properties):
    parameters = {"type": "object", "properties": properties}
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": parameters},
    }


def ask(*results, system=RULES, user="Are 17 left?", said=None, call="stock", **more):
    messages = [{"role": "system", "content": system}] if system else []
    messages.append({"role": "user", "content": user})
    if results:
        calls = [{"id": f"c{n}", "function": {"name": call, "arguments": "{}"}} for n in range(len(results))]
        messages.append({"role": "assistant", "content": said, "tool_calls": calls})
        messages += [{"role": "tool", "tool_call_id": f"c{n}", "content": r} for n, r in enumerate(results)]
    return {"model": "m", "messages": messages, **more}


def sent(bodies, volatile):
    bodies = bodies if isinstance(bodies, list) else [bodies]
    exchanges = [Exchange(protocol="chat", kind="turn", request=json.dumps(body).encode()) for body in bodies]
    return read_outline(outline(exchanges, []), volatile)


def lost(old, new, settled=None, volatile=()):
    return [each.text for each in lost_text(sent(old, volatile), sent(new, volatile), settled)]


def record(**city):
    return {"type": "json_schema", "json_schema": {"name": "a", "schema": {"properties": {"city": city}}}}


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        (ask(), ask(system=None), RULES),
        (ask(), ask(system=RULES.replace("Never ", "")), "Never refund more than the order's price."),
        (ask(), ask(system=RULES.replace(", and be brief", "") + " Here is more." * 9), "and be brief."),
        (ask("17"), ask(""), "17"),
        (ask("17"), ask("170"), "17"),
        (ask("-5"), ask("5"), "-5"),
        (ask("1.5"), ask("15"), "1.5"),
        (ask("[]"), ask(""), "[]"),
        (ask("✅"), ask(""), "✅"),
        (ask("price < 5"), ask("price > 5"), "price < 5"),
        (ask("在庫は十七個です。残りは明日届きます。"), ask("在庫は十七個です。"), "残りは明日届きます。"),
        (ask("It failed. No such harbour."), ask("It failed."), "No such harbour."),
        (ask("No such harbour.", "No such harbour."), ask("No such harbour.", ""), "No such harbour."),
        (ask('{"a": 1, "b": 2}'), ask('{"a": 2, "b": 1}'), '"a": 1, "b": 2'),
        (ask("17", said="I will look."), ask("17"), "I will look."),
        (ask(tools=[tool("a"), tool("b", "Pays.")]), ask(tools=[tool("a")]), "b Pays."),
        (ask(tools=[tool("a", "One.\nb: two {}\nThree.")]), ask(tools=[tool("a", "One.\nb: two")]), "Three."),
        (
            ask(tools=[tool("a", to=CITY, via=CITY)]),
            ask(tools=[tool("a", to=CITY, via={})]),
            "The city's name.",
        ),
        (ask(tools=[tool("a", title=CITY)]), ask(tools=[tool("a", title={})]), "The city's name."),
        (ask(tools=[tool("a", u={"enum": ["km", "mi"]})]), ask(tools=[tool("a", u={"enum": ["km"]})]), "mi"),
        (ask(functions=[tool("a")["function"]]), ask(functions=[tool("a", "")["function"]]), "Looks it up."),
        (ask(response_format=record(**CITY)), ask(response_format=record()), "The city's name."),
        ([ask(), ask("17")], [ask(), ask("17", system=None)], RULES),
        ([ask(), ask("17")], [ask(system=None), ask("17")], RULES),
        ([ask(), ask()], [ask(), ask(system=None)], RULES),
        ([ask(user="Plan."), ask()], [ask()], "Plan."),
    ],
)
def test_what_is_lost(old, new, text):
    assert lost(old, new) == [text]


STOCK = {"city": "Zürich 😀", "left": 17.0, "note": 'Say "soon".\nOr later.', "open": True, "next": None}
INLINE = tool("a", to={"properties": {"city": CITY}, "title": "Place"})
REFERRED = tool("a", to={"anyOf": [{"$ref": "#/$defs/Place"}]})
REFERRED["function"]["parameters"]["$defs"] = {"Place": {"properties": {"city": CITY}}}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ask(), ask(system=textwrap.indent(textwrap.fill(RULES, 20), "> "))),
        (ask(), ask(system=None, user=f"<rules>{RULES}</rules>\nAre 17 left?")),
        (ask(), ask(system=f"{RULES}\n{RULES}")),
        (ask(system="1. Be brief.\n2. Use metres."), ask(system="- Use metres.\n- Be brief.")),
        (ask(system="Tools: stock, pay, mail"), ask(system="Tools: mail, stock, pay")),
        (ask(json.dumps(STOCK)), ask(repr(dict(reversed(STOCK.items())) | {"left": 17}))),
        (ask(json.dumps(STOCK, indent=2)), ask(json.dumps({"result": json.dumps(STOCK)}))),
        (ask("17 units"), ask(json.dumps([{"type": "text", "text": "17 units"}]))),
        (ask("17", "No such harbour."), ask("No such harbour.", "17")),
        (
            ask("Done call_a8Xk2 for 0b9d4f1e-1111-4222-8333-0123456789ab"),
            ask("Done call_9PqL1 for 7c1e2a3b-aaaa-4bbb-8ccc-ba9876543210"),
        ),
        (ask(tools=[tool("a"), tool("b")]), ask(tools=[tool("b"), tool("a")])),
        (ask(tools=[INLINE]), ask(tools=[REFERRED])),
        (ask(tools=[tool("a", "Looks. The city's name.", to={})]), ask(tools=[tool("a", "Looks.", to=CITY)])),
        ([ask(), ask(), ask("17")], [ask(), ask("17")]),
        ([ask(user="One."), ask(user="Two.")], [ask(user="Two.\n"), ask(user="One.\n")]),
    ],
)
def test_what_is_only_another_form(one, other):
    assert lost(one, other) == lost(other, one) == []


def test_volatile_text_is_not_lost_and_its_neighbours_are():
    old, new = ask(system="Date: 3 May\nUse metres."), ask(system="Date: 9 June")
    assert lost(old, new, volatile=["Date: .*"]) == ["Use metres."]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (ask("Paid.", call="pay"), []),
        (ask("A delegate's other words.", said="Well."), []),
        (ask("It failed. No such harbour.", system="You are the other agent."), []),
        (ask("It failed.", said="Well."), ["No such harbour."]),
        (ask("It failed. No such harbour.", said="Well.", system=None), [RULES]),
    ],
)
def test_after_other_replies_only_what_is_simply_gone_is_lost(later, expected):
    old = [ask(), ask("It failed. No such harbour.", said="I will look.")]
    assert lost(old, [ask(), later], settled=1) == expected
