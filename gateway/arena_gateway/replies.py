"""Makes the exchanges that the mock answers with."""

import base64
import hashlib
import secrets

from msgspec.structs import replace

from arena_gateway import tokens
from arena_gateway.capture import Exchange, Kind
from arena_gateway.conversation import Prompt, Refusal, Reply, Usage
from arena_gateway.history import History
from arena_gateway.protocols import Protocol
from arena_gateway.spec import ProviderFault


def accept(protocol: Protocol, body: bytes, history: History) -> Prompt:
    """Raises Refusal where the provider would answer with an error."""
    prompt = history.expand(protocol.parse(body))
    protocol.validate(prompt)
    return prompt


def answered(protocol: Protocol, body: bytes, prompt: Prompt, spoken: Reply, history: History) -> Exchange:
    spoken = _cut_at_stop(spoken, prompt.stop)
    usage = Usage(tokens.prompt_tokens(prompt), tokens.reply_tokens(spoken))
    reply_id = secrets.token_hex(14)
    history.remember(reply_id, prompt, spoken)
    response = protocol.render(spoken, prompt, usage)
    return Exchange(
        protocol=protocol.NAME,
        kind="turn",
        request=body,
        status=200,
        response=response,
        reply_id=reply_id,
        reply=spoken,
        usage=usage,
    )


def refused(protocol: Protocol, body: bytes, refusal: Refusal, kind: Kind) -> Exchange:
    response = protocol.render_error(refusal)
    return Exchange(protocol=protocol.NAME, kind=kind, request=body, status=refusal.status, response=response)


def faulted(protocol: Protocol, body: bytes, fault: ProviderFault) -> Exchange:
    if fault.status is None:
        return Exchange(protocol=protocol.NAME, kind="fault", request=body)
    exchange = refused(protocol, body, protocol.provider_error(fault.status), "fault")
    if fault.retry_after is not None:
        exchange.response_headers["retry-after"] = f"{fault.retry_after:g}"
    return exchange


def with_call_ids(protocol: Protocol, reply: Reply, turn: int) -> Reply:
    calls = [
        call if call.id is not None else replace(call, id=_call_id(turn, index))
        for index, call in enumerate(reply.calls)
    ]
    return replace(reply, calls=calls)


def _call_id(turn: int, index: int) -> str:
    """As long and as random-looking as a provider's, since some frameworks write ids into billed text."""
    digest = hashlib.blake2s(f"{turn}.{index}".encode(), digest_size=18).digest()
    return "call_" + base64.b64encode(digest, altchars=b"Aa").decode()


def _cut_at_stop(reply: Reply, stop: list[str]) -> Reply:
    text = reply.text
    for sequence in filter(None, stop):
        text = text and text.partition(sequence)[0]
    return Reply(text, reply.calls)
