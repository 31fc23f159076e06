"""One trial, told exchange by exchange, before it has a format."""

from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from arena.records import Score
from arena.transcript.requests import read_requests
from arena_gateway.capture import Capture, Exchange
from arena_gateway.conversation import Call, Message, Prompt, compact_json
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.reading import load
from arena_worker.job import Result

KINDS = {
    "turn": "",
    "side": ", a side request",
    "fault": ", a provider's fault",
    "invalid": ", rejected as invalid",
    "capped": ", refused at the trial's limit",
    "over_budget": ", refused at the run's cap",
    "miss": ", not in the recording",
    "broken": ", on which the gateway itself failed",
}


class Block(NamedTuple):
    kind: Literal["request", "sent", "reply", "tool", "note", "ending"]
    heading: str
    body: str = ""


def remarks_on(score: Score) -> list[str]:
    breaches = [
        f"breaks {breach.invariant}{'' if breach.declared else ', undeclared'}: {breach.detail}"
        for breach in score.breaches
    ]
    return [*filter(None, [score.cause, *score.notes]), *breaches]


def account(capture: Capture, legs: list[Result], raw: bool = False) -> Iterator[Block]:
    previous: Prompt | None = None
    mcp, has_turns = deque(capture.mcp_exchanges), any(leg.turn for leg in legs)
    for number, request in enumerate(read_requests(capture.exchanges), 1):
        exchange, prompt = request.exchange, request.prompt
        while mcp and mcp[0].started < exchange.started:
            yield _mcp_block(mcp.popleft(), raw)
        yield Block("request", _heading(number, exchange, has_turns))
        if raw or prompt is None:
            yield Block("sent", "request", as_text(exchange.request))
        else:
            yield from news_in(prompt, previous)
        yield from _reply(exchange, raw)
        previous = prompt or previous
        for run in capture.tool_runs:
            if run.after == number:
                ending = "raised" if run.raised else "returned"
                heading = f"tool service: {run.name}({compact_json(run.arguments)}) {ending}"
                yield Block("tool", heading, run.result)
    yield from (_mcp_block(exchange, raw) for exchange in mcp)
    for result in legs:
        turn = f", turn {result.turn + 1}" if has_turns else ""
        yield Block("ending", f"worker{turn}: {result.status}", _ending(result))


def _mcp_block(exchange: Exchange, raw: bool) -> Block:
    """In full only for a call, whose result is to be held against what the model is sent."""
    method = (load(exchange.request) or {}).get("method", exchange.method)
    ending = "closed with no reply" if exchange.status is None else str(exchange.status)
    ending += ", broken off" if exchange.status and exchange.ending == "cut" else ""
    bodies = (
        [exchange.request, exchange.response]
        if raw
        else [exchange.response]
        if method == "tools/call"
        else []
    )
    return Block("tool", f"MCP: {method}: {ending}", "\n".join(map(as_text, bodies)).strip())


def news_in(prompt: Prompt, previous: Prompt | None) -> Iterator[Block]:
    """What a request holds that the one before it did not."""
    if previous is None or prompt.tools != previous.tools:
        offered = [
            f"{tool.name}: {tool.description} {compact_json(tool.parameters)}" for tool in prompt.tools
        ]
        yield Block("sent", "tools", "\n".join(offered) or "none")
    repeated = 0
    for message, earlier in zip(prompt.messages, previous.messages if previous else [], strict=False):
        if message != earlier:
            break
        repeated += 1
    if repeated:
        yield Block("note", f"({repeated} of its messages are as before)")
    for message in prompt.messages[repeated:]:
        yield Block("sent", _speaker(message), _said(message.text, message.calls))


def as_text(body: bytes) -> str:
    try:
        return msgspec.json.format(body).decode(errors="replace")
    except (msgspec.DecodeError, RecursionError):
        return body.decode(errors="replace")


def _ending(result: Result) -> str:
    pending = ", ".join(f"{call.tool} awaits approval" for call in result.pending)
    sleeps = [f"(a sleep of {seconds:.0f} s was skipped)" for seconds in result.skipped_sleeps]
    flag = [f"(with the flag {result.flag})"] if result.flag else []
    return "\n".join([*sleeps, result.detail or result.error or result.answer or pending, *flag])


def _heading(number: int, exchange: Exchange, has_turns: bool) -> str:
    usage = exchange.usage
    tokens = f", {usage.prompt:,} prompt tokens{' (estimated)' if usage.estimated else ''}" if usage else ""
    tokens += f", ${exchange.cost:.6f}" if exchange.cost else ""
    timing = f"at {exchange.started:.3f} s, for {exchange.duration:.3f} s"
    if exchange.first_byte is not None:
        timing += f" (first byte after {exchange.first_byte:.3f} s)"
    who = f" from {exchange.role}" if exchange.role else ""
    who += "" if exchange.protocol in PROTOCOLS else f" to {exchange.method} {exchange.path}"
    if has_turns:
        who += f" in turn {exchange.turn + 1}"
    elif exchange.leg:
        who += f" after pause {exchange.leg}"
    timing = f", {timing}" if exchange.duration else ""  # a cassette has no clock
    return f"Request {number}{who}: {len(exchange.request):,} bytes{tokens}{timing}{KINDS[exchange.kind]}"


def _reply(exchange: Exchange, raw: bool) -> Iterator[Block]:
    if exchange.ending != "complete" and exchange.status:
        is_cut = exchange.ending == "cut"
        yield Block("note", "the provider broke off" if is_cut else "the client left during the reply")
    if exchange.status is None:
        yield Block("note", "the user cancelled" if exchange.cancelled else "no reply was sent")
    elif raw or exchange.reply is None:
        yield Block("reply", f"reply, {exchange.status}", as_text(exchange.response))
    else:
        yield Block("reply", "model", _said(exchange.reply.text, exchange.reply.calls))


def _speaker(message: Message) -> str:
    return message.role if message.call_id is None else f"{message.role}, for {message.call_id}"


def _said(text: str | None, calls: list[Call]) -> str:
    lines = [
        f"calls {call.name}({call.arguments})" + (f"  [{call.fault}]" if call.fault else "") for call in calls
    ]
    return "\n".join(filter(None, [text, *lines]))
