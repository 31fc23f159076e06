"""Which provider a live run talks to, and which key goes to it."""

import hashlib
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from arena.errors import InputError
from arena.providers.known import key_variable_of
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.redaction import keys_in, provider_name
from arena_gateway.spec import Price, Upstream

_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, repr=False)
class Provider:
    url: str
    key_env: str | None = None  # as the user named it

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_url = (
                parts.scheme in _PORTS and parts.hostname and parts.port != 0 and "\\" not in parts.netloc
            )
        except ValueError:
            is_url = False
        if not is_url:
            raise InputError("--upstream takes a base URL, such as https://api.openai.com/v1.")
        if parts.username is not None or parts.password:
            raise InputError("--upstream takes no user or password. Name the key's variable with --key-env.")
        if self.key_env and not os.environ.get(self.key_env, "").strip():
            # Not echoed: people paste the key itself here.
            raise InputError("--key-env takes the name of a variable that is set, such as OPENAI_API_KEY.")

    @property
    def name(self) -> str:
        return provider_name(self.url)

    @property
    def only_protocol(self) -> str | None:
        """The provider's own protocol, if it has just one."""
        own = [name for name, protocol in PROTOCOLS.items() if provider_name(protocol.HOME) == self.name]
        return own[0] if len(own) == 1 else None

    @property
    def origin(self) -> str:
        """Tells this server from any other without naming it, since a host may name an account."""
        parts = urlsplit(self.url)
        address = f"{parts.scheme}://{parts.hostname}:{parts.port or _PORTS[parts.scheme]}"
        return hashlib.sha256(address.encode(errors="replace")).hexdigest()[:16]

    @property
    def key_variable(self) -> str | None:
        """A provider's variable is for that provider alone, and never crosses the internet in the clear."""
        return self.key_env or (self._own_variable if urlsplit(self.url).scheme == "https" else None)

    @property
    def upstream(self) -> Upstream:
        key = os.environ.get(self.key_variable or "", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{self.key_variable} holds characters that no key has.")
        return Upstream(self.url, key or None)

    @property
    def holds_a_key(self) -> bool:
        return bool(self.upstream.key or keys_in(urlsplit(self.url).query))

    def describe_key(self) -> str:
        if self.holds_a_key:
            return f"the key in {self.key_variable if self.upstream.key else 'its URL'}"
        if self.key_variable:
            return f"no key, as {self.key_variable} is not set"
        why = "the URL is plain HTTP" if self._own_variable else "it is not a known provider"
        return f"no key, as {why} (--key-env NAME sends one)"

    def require_key(self) -> None:
        if self._own_variable and not self.holds_a_key:
            raise InputError(f"{self.name} needs a key, and would get {self.describe_key()}.")

    @property
    def _own_variable(self) -> str | None:
        return key_variable_of(urlsplit(self.url).hostname or "")


def parse_prices(texts: Sequence[str]) -> dict[str, Price]:
    """By model. A price that names none is under the empty name."""
    prices = {}
    for text in texts:
        model, _, figures = text.rpartition("=")
        try:
            rates = [float(figure) for figure in figures.split(",")]
        except ValueError:
            rates = []
        if len(rates) not in (2, 3) or not all(math.isfinite(rate) and rate >= 0 for rate in rates):
            raise InputError(
                "--price takes [MODEL=]PROMPT,COMPLETION[,CACHED] in dollars for a million tokens, "
                f"as in 0.40,1.60. Not {text!r}."
            )
        prices[model] = Price(*rates)
    return prices
