"""Makes the exchanges that the mock answers with."""

import hashlib
from collections.abc import Sequence
from http import HTTPStatus

from msgspec.structs import replace

from arena_gateway.billing import tokens
from arena_gateway.capture import Ending, Exchange, Kind
from arena_gateway.conversation import ApiError, Completion, Cut, Prompt, Reply, Usage
from arena_gateway.protocols import Protocol, Route
from arena_gateway.protocols.base import Frame
from arena_gateway.protocols.stored_history import History
from arena_gateway.scripted.truncation import cut_short
from arena_gateway.spec import ProviderFault

_ENDINGS: dict[Cut | None, Ending] = {"reset": "cut", "stall": "abandoned"}


def accept(protocol: Protocol, body: bytes, history: History, path: str = "") -> Prompt:
    """Raises ApiError where the provider would answer with an error."""
    prompt = history.expand(protocol.parse(body, path))
    protocol.validate(prompt)
    if history.reasoning:
        protocol.check_reasoning(prompt, history.reasoning)
    return prompt


def answered(
    protocol: Protocol,
    body: bytes,
    prompt: Prompt,
    spoken: Reply,
    history: History,
    number: int | None = None,
    real: Exchange | None = None,
) -> Exchange:
    """`number` is the reply's place in its trial, and fixes its id. Without one, the id is random.

    `real` is a provider's exchange that this one stands in for, and whose id and usage it keeps.
    """
    quirks = spoken.quirks
    said, stop_sequence = _cut_at_stop(_what_is_said(spoken), prompt.stop)
    if quirks.refusal and not protocol.marks_a_refusal(prompt):
        said = replace(said, quirks=replace(quirks, refusal=False))
    reply_id, usage = (real.reply_id, real.usage) if real else (None, None)
    usage = usage or Usage(tokens.prompt_tokens(prompt), tokens.reply_tokens(said, prompt))
    turn = Completion(reply_id or protocol.new_reply_id(number), prompt, said, usage, stop_sequence)
    exchange = Exchange(
        protocol=protocol.NAME,
        kind="fault" if quirks.is_fault else "turn",
        request=body,
        status=200,
        response_headers={protocol.REQUEST_ID_HEADER: protocol.request_id(turn.id)},
        ending=_ENDINGS.get(quirks.cut, "complete"),
        reply_id=turn.id,
        reply=spoken if quirks.is_fault else said,
        usage=usage,
    )
    if prompt.stream:
        _set_events(exchange, protocol.stream(turn))
    else:
        exchange.response = protocol.render(turn)
    if quirks.omit == "usage":
        omit_usage(protocol, exchange)
    if quirks.breaks_off and not prompt.stream:  # a request in a streamed trial need not ask for a stream
        keep_first_half(exchange)
    if not quirks.breaks_off:
        history.remember(turn.id, prompt, said)
    return exchange


def keep_first_half(exchange: Exchange) -> None:
    half = len(exchange.response) // 2
    exchange.response, exchange.chunk_sizes = exchange.response[:half], [half]
    exchange.response_headers = {"content-type": "application/json"} | exchange.response_headers


def omit_usage(protocol: Protocol, exchange: Exchange) -> None:
    """Takes the usage out of a reply's bytes, and leaves the rest as it is."""
    chunks = protocol.without_usage(exchange.response)
    exchange.response = b"".join(chunks)
    exchange.chunk_sizes = [len(chunk) for chunk in chunks] if exchange.chunk_sizes else []


def refused(protocol: Route, body: bytes, refusal: ApiError, kind: Kind, seed: str | None = None) -> Exchange:
    """`seed` fixes the request's id. Without one, the id is random."""
    refusal.request_id = protocol.request_id(seed)
    return Exchange(
        protocol=protocol.NAME,
        kind=kind,
        request=body,
        status=refusal.status,
        response=protocol.render_error(refusal),
        response_headers=protocol.error_headers(refusal.status)
        | {protocol.REQUEST_ID_HEADER: refusal.request_id},
    )


def faulted(
    protocol: Route,
    body: bytes,
    fault: ProviderFault,
    prompt: Prompt | None = None,
    seed: str | None = None,
) -> Exchange:
    streamed = prompt if prompt and prompt.stream else None
    if fault.kind or fault.status == HTTPStatus.OK:
        refusal = protocol.named_error(fault.kind or "overload", streamed is not None)
    elif fault.status is None:
        return Exchange(protocol=protocol.NAME, kind="fault", request=body, cancelled=fault.cancel)
    else:
        refusal = protocol.provider_error(fault.status)
    exchange = refused(protocol, body, refusal, "fault", seed)
    if HTTPStatus.OK in (fault.status, refusal.status):
        header = protocol.REQUEST_ID_HEADER
        exchange.status, exchange.response_headers = 200, {header: exchange.response_headers[header]}
        if streamed and isinstance(protocol, Protocol):
            _set_events(exchange, protocol.stream_error(streamed, refusal))
    if fault.retry_after is not None:
        exchange.response_headers["retry-after"] = f"{fault.retry_after:g}"
    return exchange


def with_call_ids(protocol: Protocol, reply: Reply, turn: int) -> Reply:
    calls = [
        call if call.id is not None else replace(call, id=_call_id(protocol, turn, index))
        for index, call in enumerate(reply.calls)
    ]
    return replace(reply, calls=calls)


def _call_id(protocol: Protocol, turn: int, index: int) -> str:
    """As long and as random-looking as a provider's, since some frameworks write ids into billed text."""
    return protocol.call_id(hashlib.blake2s(f"{turn}.{index}".encode(), digest_size=18).digest())


def _set_events(exchange: Exchange, events: Sequence[Frame]) -> None:
    chunks = [event.encode() for event in events]
    exchange.response, exchange.chunk_sizes = b"".join(chunks), [len(chunk) for chunk in chunks]


def _what_is_said(spoken: Reply) -> Reply:
    if spoken.quirks.omit == "choices":
        return Reply(quirks=spoken.quirks)
    return cut_short(spoken) if spoken.quirks.cut else spoken


def _cut_at_stop(reply: Reply, stop: list[str]) -> tuple[Reply, str | None]:
    text, ended_by = reply.text, None
    for sequence in filter(None, stop):
        if text and sequence in text:
            text, ended_by = text.partition(sequence)[0], sequence
    return Reply(text, reply.calls, quirks=reply.quirks), ended_by
