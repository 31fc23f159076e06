"""Anthropic's errors, and the request id that they repeat."""

import re

import msgspec

from arena_gateway.conversation import ApiError, ErrorName
from arena_gateway.protocols import ids

_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}
_MESSAGES = {429: "This request would exceed your rate limit. Please try again later.", 529: "Overloaded"}
_NAMED = {
    "overflow": "prompt is too long: 200412 tokens > 200000 maximum",
    "no_credit": "Your credit balance is too low to access the Anthropic API. "
    "Please go to Plans & Billing to upgrade or purchase credits.",
}
_SHOULD_RETRY = {400: "false", 529: "true"}
_INDEX = re.compile(r"\[(\d+)\]")


def request_id(seed: str | None = None) -> str:
    return f"req_01{ids.letters(ids.id_bytes(seed), 22)}"


def render_error(refusal: ApiError) -> bytes:
    kind = _TYPES.get(refusal.status, "api_error" if refusal.status >= 500 else "invalid_request_error")
    # The envelope has no field for the place, so the message starts with it.
    place = _INDEX.sub(r".\1", refusal.param) + ": " if refusal.param else ""
    error: dict[str, object] = {"type": kind, "message": place + refusal.message}
    if refusal.code == "thread_not_found":  # on this code, the client sends its whole conversation again
        error["details"] = {"error_code": refusal.code}
    return msgspec.json.encode(
        {"type": "error", "error": error, "request_id": refusal.request_id or request_id()}
    )


def provider_error(status: int) -> ApiError:
    otherwise = "Internal server error" if status >= 500 else "The request was rejected."
    return ApiError(_MESSAGES.get(status, otherwise), status=status)


def named_error(name: ErrorName, stream: bool) -> ApiError:
    return provider_error(529) if name == "overload" else ApiError(_NAMED[name])


def error_headers(status: int) -> dict[str, str]:
    return {"x-should-retry": _SHOULD_RETRY[status]} if status in _SHOULD_RETRY else {}
