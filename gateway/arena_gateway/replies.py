"""Makes the exchanges that the mock answers with."""

import hashlib

from msgspec.structs import replace

from arena_gateway import tokens
from arena_gateway.capture import Exchange, Kind
from arena_gateway.conversation import Prompt, Refusal, Reply, Turn, Usage
from arena_gateway.history import History
from arena_gateway.protocols import Protocol
from arena_gateway.spec import ProviderFault


def accept(protocol: Protocol, body: bytes, history: History) -> Prompt:
    """Raises Refusal where the provider would answer with an error."""
    prompt = history.expand(protocol.parse(body))
    protocol.validate(prompt)
    return prompt


def answered(protocol: Protocol, body: bytes, prompt: Prompt, spoken: Reply, history: History) -> Exchange:
    spoken, stop_sequence = _cut_at_stop(spoken, prompt.stop)
    usage = Usage(tokens.prompt_tokens(prompt), tokens.reply_tokens(spoken, prompt))
    turn = Turn(protocol.new_reply_id(), prompt, spoken, usage, stop_sequence)
    chunks = [event.encode() for event in protocol.stream(turn)] if prompt.stream else []
    history.remember(turn.id, prompt, spoken)
    return Exchange(
        protocol=protocol.NAME,
        kind="turn",
        request=body,
        status=200,
        response=b"".join(chunks) if prompt.stream else protocol.render(turn),
        chunk_sizes=[len(chunk) for chunk in chunks],
        reply_id=turn.id,
        reply=spoken,
        usage=usage,
    )


def refused(protocol: Protocol, body: bytes, refusal: Refusal, kind: Kind) -> Exchange:
    return Exchange(
        protocol=protocol.NAME,
        kind=kind,
        request=body,
        status=refusal.status,
        response=protocol.render_error(refusal),
        response_headers=protocol.error_headers(refusal.status),
    )


def faulted(protocol: Protocol, body: bytes, fault: ProviderFault) -> Exchange:
    if fault.status is None:
        return Exchange(protocol=protocol.NAME, kind="fault", request=body)
    exchange = refused(protocol, body, protocol.provider_error(fault.status), "fault")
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


def _cut_at_stop(reply: Reply, stop: list[str]) -> tuple[Reply, str | None]:
    text, ended_by = reply.text, None
    for sequence in filter(None, stop):
        if text and sequence in text:
            text, ended_by = text.partition(sequence)[0], sequence
    return Reply(text, reply.calls), ended_by
