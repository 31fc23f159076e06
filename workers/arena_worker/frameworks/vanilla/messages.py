"""Anthropic Messages."""

import json
from collections.abc import Iterable
from typing import Any

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla.wire import Call, History, Reply, events, post
from arena_worker.job import Job, ReportedUsage

MAX_TOKENS = 4096  # the protocol has no default
_PROMPT_PARTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def complete(job: Job, history: History) -> Reply:
    headers = {"x-api-key": job.api_key, "anthropic-version": "2023-06-01"}
    with post(job, "messages", request(job, history), headers) as response:
        message = assemble(events(response)) if job.stream else json.load(response)
    blocks, usage = message["content"], message["usage"]
    return Reply(
        "".join(block["text"] for block in blocks if block["type"] == "text"),
        [
            Call(block["id"], block["name"], json.dumps(block["input"]))
            for block in blocks
            if block["type"] == "tool_use"
        ],
        [{"role": "assistant", "content": blocks}],
        ReportedUsage(sum(usage.get(part) or 0 for part in _PROMPT_PARTS), usage["output_tokens"]),
    )


def feedback(results: list[tuple[Call, str]]) -> History:
    blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": result} for call, result in results]
    return [{"role": "user", "content": blocks}]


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


def assemble(stream: Iterable[str]) -> dict[str, Any]:
    blocks: list[dict[str, Any]] = []
    usage: dict[str, Any] = {}
    arguments = ""
    for data in stream:
        match json.loads(data):
            case {"type": "message_start", "message": {"usage": counts}} | {"usage": counts}:
                usage |= {name: count for name, count in counts.items() if count is not None}
            case {"type": "content_block_start", "content_block": block}:
                blocks.append(block)
            case {"delta": {"type": "text_delta", "text": text}}:
                blocks[-1]["text"] += text
            case {"delta": {"type": "input_json_delta", "partial_json": part}}:
                arguments += part
            case {"type": "content_block_stop"} if arguments:
                blocks[-1]["input"], arguments = json.loads(arguments), ""
            case {"type": "message_stop"}:
                return {"content": blocks, "usage": usage}
            case {"type": "error"}:
                raise AgentError(f"the stream carried an error: {data}")
    raise AgentError("the stream broke off")
