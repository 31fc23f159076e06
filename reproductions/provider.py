"""A stand-in provider on loopback, for Chat Completions, Responses and Messages, whole and streamed."""

import json
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from pairing import refusal_of

Json = dict[str, Any]
PROTOCOLS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}
INPUT_TOKENS, OUTPUT_TOKENS = 100, 20  # nothing is counted here


@dataclass(frozen=True)
class Reply:
    """A text, a call of `tool` with the text as its arguments, or an HTTP error."""

    text: str = ""
    tool: str | None = None
    cut: bool = False  # by the token limit
    status: int = 200
    refusal: str | None = None  # why the provider refused the history, without asking the model


@dataclass(frozen=True)
class Request:
    body: Json
    history: list[Json]  # with what previous_response_id stands for
    earlier: list[Reply]  # the replies to this turn's requests before this one
    turn: int  # of a conversation, from 0


Model = Callable[[Request], Reply]


class Provider(ThreadingHTTPServer):
    """Answers each request with what `model` gives, and keeps both."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.play(lambda _: Reply(status=500))
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, model: Model) -> None:
        self.model = model
        self.requests: list[Json] = []
        self.stored: dict[str, list[Json]] = {}
        self.faults: list[str] = []  # its own, which must not pass for the framework's
        self.begin_turn(0)

    def begin_turn(self, turn: int) -> None:
        self.turn = turn
        self.replies: list[Reply] = []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Provider

    def do_POST(self) -> None:
        try:
            status, content_type, text = self.answer()
        except Exception as error:
            self.server.faults.append(f"{self.path}: {error!r}")
            status, content_type, text = 400, "text/plain", repr(error)
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def answer(self) -> tuple[int, str, str]:
        provider = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = PROTOCOLS[self.path.partition("?")[0]]
        history = body["input" if protocol == "responses" else "messages"]
        if isinstance(history, str):
            history = [{"role": "user", "content": history}]
        if previous := body.get("previous_response_id"):
            history = provider.stored[previous] + history
        if refusal := refusal_of(protocol, history):
            reply = Reply(status=400, refusal=refusal)
        else:
            reply = provider.model(Request(body, history, [*provider.replies], provider.turn))
        provider.requests.append(
            {"protocol": protocol, "body": body, "history": history, "reply": vars(reply)}
        )
        provider.replies.append(reply)

        if reply.status != 200:
            return reply.status, "application/json", json.dumps(error_body(protocol, reply))
        write, stream = WRITERS[protocol]
        whole = write(body, reply)
        if protocol == "responses":
            provider.stored[whole["id"]] = history + whole["output"]
        if body.get("stream"):
            return 200, "text/event-stream; charset=utf-8", "".join(stream(body, reply, whole))
        return 200, "application/json", json.dumps(whole)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:24]


def pieces(text: str) -> list[str]:
    return [text[start : start + 6] for start in range(0, len(text), 6)]


def event(kind: str, **fields: Any) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def error_body(protocol: str, reply: Reply) -> Json:
    status = reply.status
    message = reply.refusal or ("The request is not valid." if status == 400 else "The server had an error.")
    server_error = "api_error" if protocol == "messages" else "server_error"
    error = {"type": "invalid_request_error" if status == 400 else server_error, "message": message}
    if protocol == "messages":
        return {"type": "error", "error": error, "request_id": new_id("req_")}
    return {"error": error | {"param": None, "code": None}}


def chat(body: Json, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text, "refusal": None, "annotations": []}
    if reply.tool:
        function = {"name": reply.tool, "arguments": reply.text}
        call = {"id": new_id("call_"), "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    reason = "length" if reply.cut else "tool_calls" if reply.tool else "stop"
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": body["model"],
        "service_tier": "default",
        "system_fingerprint": None,
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": 0, "audio_tokens": 0},
            "completion_tokens_details": {
                "reasoning_tokens": 0,
                "audio_tokens": 0,
                "accepted_prediction_tokens": 0,
                "rejected_prediction_tokens": 0,
            },
        },
    }


def chat_stream(body: Json, reply: Reply, whole: Json) -> Iterator[str]:
    def chunk(choices: list[Json], usage: Json | None = None) -> str:
        data = whole | {
            "object": "chat.completion.chunk",
            "choices": choices,
            "usage": usage,
            "obfuscation": "",
        }
        return f"data: {json.dumps(data)}\n\n"

    def delta(fields: Json, reason: str | None = None) -> str:
        return chunk([{"index": 0, "delta": fields, "logprobs": None, "finish_reason": reason}])

    [choice] = whole["choices"]
    if reply.tool:
        [call] = choice["message"]["tool_calls"]
        start = call | {"index": 0, "function": {"name": reply.tool, "arguments": ""}}
        yield delta({"role": "assistant", "content": None, "tool_calls": [start], "refusal": None})
        for piece in pieces(reply.text):
            yield delta({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
    else:
        yield delta({"role": "assistant", "content": "", "refusal": None})
        for piece in pieces(reply.text):
            yield delta({"content": piece})
    yield delta({}, choice["finish_reason"])
    if (body.get("stream_options") or {}).get("include_usage"):
        yield chunk([], whole["usage"])
    yield "data: [DONE]\n\n"


def responses(body: Json, reply: Reply) -> Json:
    status = "incomplete" if reply.cut else "completed"
    item: Json
    if reply.tool:
        item = {"id": new_id("fc_"), "type": "function_call", "call_id": new_id("call_")}
        item |= {"name": reply.tool, "arguments": reply.text}
    else:
        part = {"type": "output_text", "annotations": [], "logprobs": [], "text": reply.text}
        item = {"id": new_id("msg_"), "type": "message", "role": "assistant", "content": [part]}
    echoed: Json = {
        "model": None,
        "instructions": None,
        "max_output_tokens": None,
        "metadata": {},
        "parallel_tool_calls": True,
        "previous_response_id": None,
        "reasoning": {"effort": None, "summary": None},
        "store": True,
        "temperature": 1.0,
        "text": {"format": {"type": "text"}},
        "tool_choice": "auto",
        "tools": [],
        "top_p": 1.0,
        "truncation": "disabled",
        "user": None,
    }
    return {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "status": status,
        "background": False,
        "service_tier": "default",
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if reply.cut else None,
        "output": [item | {"status": status}],
        **{name: body.get(name, default) for name, default in echoed.items()},
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 0},
        },
    }


def responses_stream(body: Json, reply: Reply, whole: Json) -> Iterator[str]:
    [item] = whole["output"]
    begun = whole | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
    blank = item | {"status": "in_progress"} | ({"arguments": ""} if reply.tool else {"content": []})
    place = {"item_id": item["id"], "output_index": 0}
    events: list[tuple[str, Json]] = [
        ("created", {"response": begun}),
        ("in_progress", {"response": begun}),
        ("output_item.added", {"output_index": 0, "item": blank}),
    ]
    if reply.tool:
        events += [("function_call_arguments.delta", place | {"delta": each}) for each in pieces(reply.text)]
        events += [("function_call_arguments.done", place | {"arguments": reply.text})]
    else:
        [part] = item["content"]
        place |= {"content_index": 0}
        events += [("content_part.added", place | {"part": part | {"text": ""}})]
        events += [("output_text.delta", place | {"delta": p, "logprobs": []}) for p in pieces(reply.text)]
        events += [("output_text.done", place | {"text": reply.text, "logprobs": []})]
        events += [("content_part.done", place | {"part": part})]
    events += [("output_item.done", {"output_index": 0, "item": item})]
    events += [(whole["status"], {"response": whole})]
    for number, (kind, fields) in enumerate(events):
        yield event(f"response.{kind}", sequence_number=number, **fields)


def messages(body: Json, reply: Reply) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    if reply.tool:
        # A whole reply shows the values that were finished. The scenarios cut a call just after one.
        arguments = json.loads(reply.text + "}" if reply.cut else reply.text)
        content = [{"type": "tool_use", "id": new_id("toolu_"), "name": reply.tool, "input": arguments}]
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": "max_tokens" if reply.cut else "tool_use" if reply.tool else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
            "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 0},
            "service_tier": "standard",
        },
    }


def messages_stream(body: Json, reply: Reply, whole: Json) -> Iterator[str]:
    usage = whole["usage"] | {"output_tokens": 1}
    yield event("message_start", message=whole | {"content": [], "stop_reason": None, "usage": usage})
    for block in whole["content"]:
        blank = block | ({"input": {}} if reply.tool else {"text": ""})
        kind, field = ("input_json_delta", "partial_json") if reply.tool else ("text_delta", "text")
        yield event("content_block_start", index=0, content_block=blank)
        yield event("ping")
        for piece in pieces(reply.text):
            yield event("content_block_delta", index=0, delta={"type": kind, field: piece})
        if not (reply.tool and reply.cut):  # Anthropic does not close a call that the limit has cut
            yield event("content_block_stop", index=0)
    ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    counts = {name: count for name, count in whole["usage"].items() if name.endswith("_tokens")}
    yield event("message_delta", delta=ending, usage=counts)
    yield event("message_stop")


WRITERS = {
    "chat": (chat, chat_stream),
    "responses": (responses, responses_stream),
    "messages": (messages, messages_stream),
}
