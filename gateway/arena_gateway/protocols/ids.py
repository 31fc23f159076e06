"""Ids that look like a provider's."""

import base64
import hashlib
import secrets

_RANDOM_BYTES = 24


def letters(data: bytes, length: int) -> str:
    return base64.b64encode(data, altchars=b"Aa").decode()[:length]


def id_bytes(seed: str | None) -> bytes:
    if seed is None:
        return secrets.token_bytes(_RANDOM_BYTES)
    return hashlib.blake2s(seed.encode(), digest_size=_RANDOM_BYTES).digest()


def reply_bytes(number: int | None) -> bytes:
    return id_bytes(None if number is None else f"reply {number}")


def seal(text: str) -> str:
    """Stands for the signature or the ciphertext that a provider gives with its model's reasoning."""
    return base64.b64encode(hashlib.sha512(text.encode()).digest()).decode()
