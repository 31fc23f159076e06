"""Anthropic Messages."""

import json
from collections.abc import Iterable
from typing import Any

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla.wire import Call, History, Reply, events, flag, post
from arena_worker.job import Job, ReportedUsage

MAX_TOKENS = 4096  # the protocol has no default
_PROMPT_PARTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def complete(job: Job, history: History) -> Reply:
    headers = {"x-api-key": job.api_key, "anthropic-version": "2023-06-01"}
    with post(job, "messages", request(job, history), headers) as response:
        message = assemble(events(response), job.uses("bad-calls")) if job.stream else json.load(response)
    if message.get("error"):
        raise AgentError(f"the reply is an error: {message['error']}")
    blocks, usage, malformed = message["content"], message["usage"], message.get("malformed", {})
    turn = [{"role": "assistant", "content": blocks}]
    return Reply(
        "".join(block["text"] for block in blocks if block["type"] == "text"),
        [
            Call(block["id"], block["name"], malformed.get(block["id"]) or json.dumps(block["input"]))
            for block in blocks
            if block["type"] == "tool_use"
        ],
        turn,
        ReportedUsage(sum(usage.get(part) or 0 for part in _PROMPT_PARTS), usage["output_tokens"]),
        verbatim=turn,
        is_cut=message.get("stop_reason") == "max_tokens",
        flag=flag("stop_reason", message.get("stop_reason"), "end_turn", "stop_sequence", "tool_use"),
    )


def feedback(results: list[tuple[Call, str]]) -> History:
    blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": result} for call, result in results]
    return [{"role": "user", "content": blocks}]


def picture(image: dict[str, str]) -> dict[str, Any]:
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": image["mimeType"], "data": image["data"]},
    }


def request(job: Job, history: History) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": job.model,
        "max_tokens": MAX_TOKENS,
        "temperature": job.temperature,
        "system": job.instructions,
        "messages": history,
    }
    if job.tools:
        body["tools"] = [
            {"name": spec.name, "description": spec.description, "input_schema": spec.parameters}
            for spec in job.tools
        ]
    if job.output_schema:
        body["output_config"] = {"format": {"type": "json_schema", "schema": job.output_schema}}
    if job.stream:
        body["stream"] = True
    return body


def assemble(stream: Iterable[str], keep_malformed: bool = False) -> dict[str, Any]:
    blocks: list[dict[str, Any]] = []
    usage: dict[str, Any] = {}
    malformed: dict[str, str] = {}  # by id: arguments that no block can hold, as they are no JSON object
    arguments, stop_reason = "", None
    for data in stream:
        match event := json.loads(data):
            case {"type": "message_start", "message": {"usage": counts}} | {"usage": counts}:
                usage |= {name: count for name, count in counts.items() if count is not None}
                stop_reason = event.get("delta", {}).get("stop_reason")
            case {"type": "content_block_start", "content_block": block}:
                blocks.append(block)
            case {"delta": {"type": "text_delta" | "thinking_delta" | "signature_delta" as kind} as delta}:
                field = kind.removesuffix("_delta")
                blocks[-1][field] = blocks[-1].get(field, "") + delta[field]
            case {"delta": {"type": "input_json_delta", "partial_json": part}}:
                arguments += part
            case {"type": "content_block_stop"} if keep_malformed and arguments and not is_object(arguments):
                malformed[blocks[-1]["id"]], arguments = arguments, ""
            case {"type": "content_block_stop"} if arguments:
                blocks[-1]["input"], arguments = json.loads(arguments), ""
            case {"type": "message_stop"}:
                return {"content": blocks, "usage": usage, "stop_reason": stop_reason, "malformed": malformed}
            case {"type": "error"}:
                raise AgentError(f"the stream carried an error: {data}")
    raise AgentError("the stream broke off")


def is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False
