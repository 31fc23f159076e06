"""What OpenAI's protocols share."""

import re

from arena_gateway.conversation import ApiError, ErrorName, Prompt
from arena_gateway.protocols import ids
from arena_gateway.protocols.base import Protocol, Route
from arena_gateway.protocols.openai import rules
from arena_gateway.protocols.reading import Json, count_at, with_field

# Azure has the same routes below one of these. A deployment stands for the model.
_AZURE = re.compile(r"/openai(?:/deployments/(?P<deployment>[^/]+)|/v1)?(?=/)")


def below_the_base(path: str) -> str:
    azure = _AZURE.match(path)
    return path[azure.end() :] if azure else path.removeprefix("/v1")


def deployment_in(path: str) -> str | None:
    return azure["deployment"] if (azure := _AZURE.match(path)) else None


class OpenAIRoute(Route):
    PROVIDER = "openai"
    HOME = "https://api.openai.com"
    KEY_VARIABLE = "OPENAI_API_KEY"
    URL_VARIABLES = {"OPENAI_BASE_URL": "/v1", "OPENAI_API_BASE": "/v1"}
    CLIENT_SETTINGS = {"OPENAI_AGENTS_DISABLE_TRACING": "1"}  # its traces would go straight to OpenAI
    REQUEST_ID_HEADER = "x-request-id"

    def serves(self, path: str) -> bool:
        return below_the_base(path) == self.PATH

    def provider_of(self, path: str) -> str:
        return "azure" if _AZURE.match(path) else self.PROVIDER

    def upstream_path(self, path: str) -> str:
        return path if _AZURE.match(path) else below_the_base(path)

    def sign(self, key: str, url: str, body: bytes) -> dict[str, str]:
        # Azure's older routes take only its own header.
        is_dated = "/openai/" in url and "api-version=" in url and "/openai/v1/" not in url
        return {"api-key": key} if is_dated else {"authorization": f"Bearer {key}"}

    def model_of(self, body: bytes, path: str) -> str:
        return super().model_of(body, path) or deployment_in(path) or ""

    def text_for_matching(self, body: bytes, method: str, path: str, query: str) -> bytes:
        return with_field(body, "deployment", name) if (name := deployment_in(path)) else body

    def usage_readers(self, upstream_url: str | None) -> list[str | None]:
        return [upstream_url, self.HOME]

    def complete_counts(self, counts: dict[str, int], usage: Json) -> dict[str, int]:
        prompt, completion = counts.get("input_tokens", 0), counts.get("output_tokens", 0)
        # xAI and Google leave reasoning out of the completion, also behind a proxy. The total has it.
        reasoning = counts.get("output_reasoning_tokens", 0)
        left_out = reasoning if reasoning > completion else 0
        total = count_at(usage, "total_tokens") or prompt + completion + left_out
        # After OpenAI's name for the tokens read from the cache come DeepSeek's and Mistral's.
        read = counts.get("cache_read_tokens") or count_at(usage, "prompt_cache_hit_tokens")
        return counts | {
            "output_tokens": max(completion, total - prompt),
            "cache_read_tokens": read or count_at(usage, "num_cached_tokens"),
        }

    def hides_tokens(self, model: str) -> bool:
        return rules.is_reasoning_model(model)

    def request_id(self, seed: str | None = None) -> str:
        return f"req_{ids.id_bytes(seed).hex()[:32]}"

    def render_error(self, error: ApiError) -> bytes:
        return rules.render_error(error)

    def provider_error(self, status: int) -> ApiError:
        return rules.provider_error(status)

    def named_error(self, name: ErrorName, stream: bool) -> ApiError:
        return self.overflow(stream) if name == "overflow" else rules.shared_error(name)

    def overflow(self, stream: bool) -> ApiError:
        """Each route words this error in its own way."""
        return ApiError("The input is too long for this model.", code="context_length_exceeded")


class OpenAIProtocol(OpenAIRoute, Protocol):
    DEFAULT_MODEL = "gpt-4.1-mini"

    def marks_a_refusal(self, prompt: Prompt) -> bool:
        return prompt.response_format is not None

    def call_id(self, digest: bytes) -> str:
        return f"call_{ids.letters(digest, 24)}"
