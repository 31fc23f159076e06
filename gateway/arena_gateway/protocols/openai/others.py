"""OpenAI's routes that carry no chat."""

import base64
import hashlib
import math
import struct
from typing import Annotated, Any, Literal

import msgspec

from arena_gateway.conversation import ApiError, Meter, Reading
from arena_gateway.protocols.any_path import AnyPath
from arena_gateway.protocols.base import Protocol
from arena_gateway.protocols.decoding import decode_request
from arena_gateway.protocols.openai import OpenAIRoute, below_the_base
from arena_gateway.protocols.reading import Json, load, object_at, text_at
from arena_gateway.tokens.tokenizer import count

_MOST_INPUTS = 2048
_USUAL_SIZE, _LARGE_SIZE = 1536, 3072
_MODELS = ("gpt-4.1-mini", "text-embedding-3-small", "text-embedding-3-large")


class _EmbeddingRequest(msgspec.Struct):
    input: str | list[str | int | list[int]]
    dimensions: Annotated[int, msgspec.Meta(ge=1, le=8192)] | None = None
    encoding_format: Literal["float", "base64"] | None = None


_embedding_request = msgspec.json.Decoder(_EmbeddingRequest)


class Embeddings(OpenAIRoute):
    NAME = "embeddings"
    PATH = "/embeddings"
    USAGE_FLAVOR = "embeddings"

    def read_reply(self, body: bytes) -> Reading:
        reply = load(body) or {}
        usage, error = object_at(reply, "usage"), text_at(object_at(reply, "error"), "message")
        meters = [Meter(self.NAME, usage)] if usage else []
        return Reading(
            meters=meters, model=text_at(reply, "model"), complete="data" in reply, error=error or None
        )

    def mock_reply(self, body: bytes, method: str, path: str) -> Json:
        request, model = decode_request(_embedding_request, body), self.model_of(body, path)
        if not model:
            raise ApiError("you must provide a model parameter")
        given = request.input
        # One text may come as the numbers of its tokens.
        is_one = isinstance(given, str) or all(isinstance(each, int) for each in given)
        inputs: list[Any] = [given] if is_one else list(given)
        if len(inputs) > _MOST_INPUTS or not all(each and isinstance(each, str | list) for each in inputs):
            raise ApiError(
                f"'input' must hold 1 to {_MOST_INPUTS} texts, and none may be empty.", param="input"
            )
        size = request.dimensions or (_LARGE_SIZE if model.endswith("large") else _USUAL_SIZE)
        vectors = (_vector(f"{model} {each}", size, request.encoding_format) for each in inputs)
        data = [{"object": "embedding", "index": n, "embedding": each} for n, each in enumerate(vectors)]
        tokens = sum(count(each) if isinstance(each, str) else len(each) for each in inputs)
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return {"object": "list", "data": data, "model": model, "usage": usage}


def _vector(text: str, size: int, encoding: str | None) -> list[float] | str:
    """Of length one, and the same for the same text. It means nothing: like texts are not near each other."""
    noise = [byte - 127.5 for byte in hashlib.shake_128(text.encode()).digest(size)]
    length = math.hypot(*noise)
    packed = struct.pack(f"<{size}f", *(each / length for each in noise))
    return (
        base64.b64encode(packed).decode()
        if encoding == "base64"
        else list(struct.unpack(f"<{size}f", packed))
    )


class OtherOpenAI(AnyPath, OpenAIRoute):
    NAME = "openai"
    FREE_PATHS = (
        "input_tokens",
        "files",
        "uploads",
        "conversations",
        "vector_stores",
        "moderations",
        "cancel",
    )

    def __init__(self, chat: Protocol, responses: Protocol) -> None:
        self._chat, self._responses = chat, responses

    def serves(self, path: str) -> bool:
        return below_the_base(path) != path or path.startswith("/models")

    def meter_format(self, usage: dict[str, object]) -> str:
        return (self._chat if "prompt_tokens" in usage else self._responses).NAME

    def mock_reply(self, body: bytes, method: str, path: str) -> Json | None:
        match method, below_the_base(path).split("/", 2)[1:]:
            case "GET", ["models"]:
                return {"object": "list", "data": list(map(_model, _MODELS))}
            case "GET", ["models", name]:
                return _model(name)
            case "POST", [_, "input_tokens"]:
                tokens = self._responses.tokens.prompt_tokens(self._responses.parse(body))
                return {"object": "response.input_tokens", "input_tokens": tokens}
        return None


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "system"}
