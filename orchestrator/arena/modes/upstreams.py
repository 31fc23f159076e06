"""Which provider a live run talks to, and which key goes to it."""

import contextlib
import ipaddress
import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from arena.errors import InputError
from arena_gateway.redaction import provider_name
from arena_gateway.spec import Upstream

# A known provider gets its own key, and never another's.
_KEY_VARIABLES = {
    "openai.com": "OPENAI_API_KEY",
    "anthropic.com": "ANTHROPIC_API_KEY",
    "azure.com": "AZURE_OPENAI_API_KEY",
    "cerebras.ai": "CEREBRAS_API_KEY",
    "deepseek.com": "DEEPSEEK_API_KEY",
    "fireworks.ai": "FIREWORKS_API_KEY",
    "googleapis.com": "GEMINI_API_KEY",
    "groq.com": "GROQ_API_KEY",
    "huggingface.co": "HF_TOKEN",
    "mistral.ai": "MISTRAL_API_KEY",
    "openrouter.ai": "OPENROUTER_API_KEY",
    "together.xyz": "TOGETHER_API_KEY",
    "x.ai": "XAI_API_KEY",
}


@dataclass(frozen=True, repr=False)
class Provider:
    url: str
    key_variable: str | None = None  # as the user named it

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_url = False
        if not is_url:
            raise InputError("--upstream takes a base URL, such as https://api.openai.com/v1.")
        if parts.username or parts.password:
            raise InputError("--upstream takes no user or password. Name the key's variable with --key-env.")
        if self.key_variable and not os.environ.get(self.key_variable, "").strip():
            # Not echoed: people paste the key itself here.
            raise InputError("--key-env takes the name of a variable that is set, such as OPENAI_API_KEY.")

    @property
    def name(self) -> str:
        return provider_name(self.url)

    def variable_for(self, protocol: str) -> str | None:
        if self.key_variable:
            return self.key_variable
        if not self.url.startswith("https:") and not _is_nearby(urlsplit(self.url).hostname or ""):
            return None  # it would cross the internet in the clear
        return _KEY_VARIABLES.get(
            self.name, "ANTHROPIC_API_KEY" if protocol == "messages" else "OPENAI_API_KEY"
        )

    def upstream_for(self, protocol: str) -> Upstream:
        variable = self.variable_for(protocol)
        key = os.environ.get(variable, "").strip() if variable else ""
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{variable} holds characters that no key has.")
        return Upstream(self.url, key or None)

    def describe_key(self, protocol: str) -> str:
        variable = self.variable_for(protocol)
        if variable is None:
            return "no key, as the URL is plain HTTP (--key-env sends one all the same)"
        return (
            f"the key in {variable}"
            if self.upstream_for(protocol).key
            else f"no key, as {variable} is not set"
        )

    def require_key(self, protocol: str) -> None:
        if self.name in _KEY_VARIABLES and not self.upstream_for(protocol).key:
            raise InputError(f"{self.name} needs a key, and would get {self.describe_key(protocol)}.")


def _is_nearby(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_private
    return "." not in host or host.endswith((".local", ".internal", ".localhost"))
