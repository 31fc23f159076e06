"""What a reply says of its price, beyond its counts of tokens."""

import re
from typing import NamedTuple

from arena_gateway.protocols.reading import count_at, documents, object_at, text_at

# Few replies have any, and only those are read a second time.
_SIGNS = [
    re.compile(rb'service_tier":\s*"(?!default|standard|auto)'),
    re.compile(rb'speed":\s*"(?!standard)'),
    re.compile(rb'ephemeral_1h_input_tokens":\s*[1-9]'),
]


class Terms(NamedTuple):
    service_tier: str = ""
    speed: str = ""
    hour_writes: int = 0  # how many of the tokens written to the cache stay there for an hour


STANDARD = Terms()


def read_terms(body: bytes) -> Terms:
    terms = STANDARD
    for document in documents(body) if any(sign.search(body) for sign in _SIGNS) else ():
        reply = object_at(document, "response") or object_at(document, "message") or document
        usage = object_at(reply, "usage")
        terms = Terms(
            text_at(reply, "service_tier") or text_at(usage, "service_tier") or terms.service_tier,
            text_at(usage, "speed") or terms.speed,
            count_at(object_at(usage, "cache_creation"), "ephemeral_1h_input_tokens") or terms.hour_writes,
        )
    return terms
