"""Finds a request among the recorded ones, in which secrets are masked."""

import re

Key = tuple[str, bytes]  # the protocol, and the request's canonical form


class Keys:
    def __init__(self) -> None:
        self._known: set[Key] = set()
        self._with_secrets: dict[Key, re.Pattern[bytes]] = {}

    def add(self, key: Key, masked: list[int]) -> None:
        """`masked` has the lengths of the secrets that were overwritten in the request."""
        self._known.add(key)
        if masked:
            self._with_secrets[key] = _with_any_secret(key[1], min(masked))

    def like(self, sent: Key) -> list[Key]:
        """The very key, or else those that differ from it only where they mask a secret."""
        if sent in self._known:
            return [sent]
        return [
            key for key, form in self._with_secrets.items() if key[0] == sent[0] and form.fullmatch(sent[1])
        ]


def _with_any_secret(request: bytes, shortest: int) -> re.Pattern[bytes]:
    """Matches the request with any one word in place of each masked secret, since a replay has other keys."""
    return re.compile(rb'[^\s"]+?'.join(map(re.escape, re.split(rb"\*{%d,}" % shortest, request))))
