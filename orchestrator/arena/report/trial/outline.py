"""What a trial's requests and replies said, less all that differs between two runs of the same code."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arena.report.trial.account import KINDS, as_text, news_in
from arena.transcript.requests import read_requests
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Prompt, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.sources.replay.matching import canonical, without_volatile


class ReplyMark(NamedTuple):
    """Two hashes of a reply."""

    meaning: str  # the same whenever a model says the same
    body: str  # with the provider's ids, and so the same only in a replay


def outline(exchanges: list[Exchange], volatile: list[str]) -> Iterator[str]:
    """Baselines store these texts, and `compare.sent` reads them back."""
    exchanges = [replace(each, request=without_volatile(each.request, volatile)) for each in exchanges]
    previous: Prompt | None = None
    previous_settings = ""
    for number, request in enumerate(read_requests(exchanges), 1):
        exchange, prompt = request.exchange, request.prompt
        yield f"Request {number}{KINDS[exchange.kind]}"
        if prompt is None:
            yield as_text(exchange.request)
            continue
        if (settings := _settings(exchange)) != previous_settings:
            yield settings
        prompt = replace(prompt, messages=[replace(message, call_id=None) for message in prompt.messages])
        yield from (
            f"{heading}: {body}" if body else heading for _, heading, body in news_in(prompt, previous)
        )
        previous, previous_settings = prompt, settings


def _settings(exchange: Exchange) -> str:
    fields = msgspec.json.decode(exchange.request, type=dict[str, msgspec.Raw])
    return "\n".join(
        f"{name} = {msgspec.json.format(value, indent=0).decode(errors='replace')}"
        for name, value in sorted(fields.items())
        if name not in PROTOCOLS[exchange.protocol].CONVERSATION_FIELDS
    )


def reply_marks(exchanges: list[Exchange]) -> list[ReplyMark]:
    """Of what the model said, and of a real provider's faults."""
    return [
        ReplyMark(meaning_of(each.reply) if each.reply else str(each.status), short_hash(each.response))
        for each in exchanges
        if each.answered or each.real
    ]


def meaning_of(reply: Reply) -> str:
    calls = [(call.name, canonical(call.arguments.encode())) for call in reply.calls]
    return short_hash(msgspec.msgpack.encode([(reply.text or "").strip(), calls]))


def short_hash(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=5).hexdigest()
