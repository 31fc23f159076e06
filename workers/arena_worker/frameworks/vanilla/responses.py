"""OpenAI Responses. Each request carries the whole history."""

import json
from collections.abc import Iterable
from typing import Any

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla.wire import Call, History, Reply, bearer, data_url, events, flag, post
from arena_worker.job import Job, ReportedUsage


def complete(job: Job, history: History) -> Reply:
    with post(job, "responses", request(job, history), bearer(job)) as response:
        whole = assemble(events(response)) if job.stream else json.load(response)
    if whole.get("error"):
        raise AgentError(f"the response failed: {whole['error']}")
    output, usage = whole["output"], whole.get("usage") or {}
    parts = [part for item in output if item["type"] == "message" for part in item["content"]]
    text = "".join(part.get("text", "") for part in parts)
    calls = [
        Call(item["call_id"], item["name"], item["arguments"])
        for item in output
        if item["type"] == "function_call"
    ]
    turn = [{"role": "assistant", "content": text}] if text else []
    turn += [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in calls
    ]
    return Reply(
        text,
        calls,
        turn,
        ReportedUsage(usage.get("input_tokens", 0), usage.get("output_tokens", 0)),
        verbatim=output,
        is_cut=whole.get("status") == "incomplete",
        refusal="".join(part.get("refusal", "") for part in parts),
        flag=flag("status", whole.get("status"), "completed"),
    )


def feedback(results: list[tuple[Call, str]]) -> History:
    return [
        {"type": "function_call_output", "call_id": call.id, "output": result} for call, result in results
    ]


def picture(image: dict[str, str]) -> dict[str, Any]:
    return {"type": "input_image", "image_url": data_url(image)}


def request(job: Job, history: History) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": job.model,
        "temperature": job.temperature,
        "instructions": job.instructions,
        "input": history,
    }
    if job.tools:
        body["tools"] = [
            {
                "type": "function",
                "name": spec.name,
                "description": spec.description,
                "parameters": spec.parameters,
                # Left unsaid, the provider makes the schema strict, and so every parameter required.
                "strict": False,
            }
            for spec in job.tools
        ]
    if job.output_schema:
        record = {"type": "json_schema", "name": "record", "strict": True, "schema": job.output_schema}
        body["text"] = {"format": record}
    if job.stream:
        body["stream"] = True
    return body


def assemble(stream: Iterable[str]) -> Any:
    """The last event holds the whole response."""
    for data in stream:
        event = json.loads(data)
        if event["type"] == "error":
            raise AgentError(f"the stream carried an error: {data}")
        if event["type"] in ("response.completed", "response.incomplete", "response.failed"):
            return event["response"]
    raise AgentError("the stream broke off")
