"""Ids that look like a provider's."""

import base64
import secrets

_RANDOM_BYTES = 24


def letters(data: bytes, length: int) -> str:
    return base64.b64encode(data, altchars=b"Aa").decode()[:length]


def random_letters(length: int) -> str:
    return letters(secrets.token_bytes(_RANDOM_BYTES), length)
