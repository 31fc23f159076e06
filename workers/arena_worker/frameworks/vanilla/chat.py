"""OpenAI Chat Completions."""

import json
from collections.abc import Iterable
from typing import Any

from arena_worker.errors import AgentError
from arena_worker.frameworks.vanilla.wire import Call, History, Reply, bearer, data_url, events, flag, post
from arena_worker.job import Job, ReportedUsage


def complete(job: Job, history: History) -> Reply:
    with post(job, "chat/completions", request(job, history), bearer(job)) as response:
        completion = assemble(events(response), job.uses("call-ids")) if job.stream else json.load(response)
    if not completion.get("choices"):
        raise AgentError(f"the reply has no choices: {completion.get('error') or completion}")
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message = choice["message"]
    calls = message.get("tool_calls") or []
    return Reply(
        message.get("content") or "",
        [Call(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in calls],
        [{"role": "assistant", "content": message.get("content"), "tool_calls": calls}],
        ReportedUsage(usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0)),
        verbatim=[message],
        is_cut=choice.get("finish_reason") == "length",
        refusal=message.get("refusal") or "",
        flag=flag("finish_reason", choice.get("finish_reason"), "stop", "tool_calls"),
    )


def feedback(results: list[tuple[Call, str]]) -> History:
    return [{"role": "tool", "tool_call_id": call.id, "content": result} for call, result in results]


def picture(image: dict[str, str]) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": data_url(image)}}


def request(job: Job, history: History) -> dict[str, Any]:
    messages = [{"role": "system", "content": job.instructions}, *history]
    body: dict[str, Any] = {"model": job.model, "temperature": job.temperature, "messages": messages}
    if job.tools:
        body["tools"] = [
            {
                "type": "function",
                "function": {
                    "name": spec.name,
                    "description": spec.description,
                    "parameters": spec.parameters,
                },
            }
            for spec in job.tools
        ]
    if job.output_schema:
        record = {"name": "record", "strict": True, "schema": job.output_schema}
        body["response_format"] = {"type": "json_schema", "json_schema": record}
    if job.stream:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    return body


def assemble(stream: Iterable[str], by_id: bool = False) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": None, "tool_calls": []}
    usage = finish_reason = None
    calls: dict[int, dict[str, Any]] = {}
    for data in stream:
        if data == "[DONE]":
            return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}
        chunk = json.loads(data)
        if chunk.get("error"):
            raise AgentError(f"the stream carried an error: {data}")
        usage = chunk.get("usage") or usage
        for choice in chunk["choices"]:
            finish_reason = choice.get("finish_reason") or finish_reason
            for field in ("content", "refusal", "reasoning_content"):
                if piece := choice["delta"].get(field):
                    message[field] = (message.get(field) or "") + piece
            for part in choice["delta"].get("tool_calls") or []:
                index, id = part["index"], part.get("id")
                # Some servers give every call the same index.
                if index not in calls or (by_id and id and id != calls[index]["id"]):
                    calls[index] = {"id": id, "type": "function", "function": {"name": "", "arguments": ""}}
                    message["tool_calls"].append(calls[index])
                function = calls[index]["function"]
                for field in function:
                    function[field] += part.get("function", {}).get(field) or ""
    raise AgentError("the stream broke off")
