"""What Anthropic's routes share, and those of them that carry no chat."""

from collections.abc import Mapping

from arena_gateway.conversation import ApiError, ErrorName
from arena_gateway.protocols.any_path import AnyPath
from arena_gateway.protocols.base import Protocol, Route
from arena_gateway.protocols.messages import errors
from arena_gateway.protocols.reading import Json


class AnthropicRoute(Route):
    PROVIDER = "anthropic"
    HOME = "https://api.anthropic.com"
    KEY_VARIABLE = "ANTHROPIC_API_KEY"
    URL_VARIABLES = {"ANTHROPIC_BASE_URL": "", "ANTHROPIC_API_BASE": "", "ANTHROPIC_API_URL": ""}
    REQUEST_ID_HEADER = "request-id"

    def sign(self, key: str, url: str, body: bytes) -> dict[str, str]:
        return {"x-api-key": key}

    def request_id(self, seed: str | None = None) -> str:
        return errors.request_id(seed)

    def render_error(self, error: ApiError) -> bytes:
        return errors.render_error(error)

    def error_headers(self, status: int) -> dict[str, str]:
        return errors.error_headers(status)

    def provider_error(self, status: int) -> ApiError:
        return errors.provider_error(status)

    def named_error(self, name: ErrorName, stream: bool) -> ApiError:
        return errors.named_error(name, stream)


class OtherAnthropic(AnyPath, AnthropicRoute):
    NAME = "anthropic"
    FREE_PATHS = ("count_tokens", "files", "cancel")

    def __init__(self, chat: Protocol) -> None:
        self._chat = chat

    def serves(self, path: str) -> bool:
        return path.startswith("/v1/")

    def is_for(self, headers: Mapping[str, str]) -> bool:
        return "anthropic-version" in headers

    def upstream_path(self, path: str) -> str:
        return path.removeprefix("/v1")

    def meter_format(self, usage: dict[str, object]) -> str:
        return self._chat.NAME

    def mock_reply(self, body: bytes, method: str, path: str) -> Json | None:
        match method, path.split("/", 3)[2:]:
            case "GET", ["models"]:
                name = self._chat.DEFAULT_MODEL
                return {"data": [_model(name)], "has_more": False, "first_id": name, "last_id": name}
            case "GET", ["models", name]:
                return _model(name)
            case "POST", ["messages", "count_tokens"]:
                return {"input_tokens": self._chat.tokens.prompt_tokens(self._chat.parse(body))}
        return None


def _model(name: str) -> Json:
    return {"type": "model", "id": name, "display_name": name, "created_at": "1970-01-01T00:00:00Z"}
