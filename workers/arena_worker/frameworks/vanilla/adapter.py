"""The baseline: a plain loop on the standard library. It repairs and retries nothing."""

import json
import urllib.request
from collections.abc import Callable
from typing import Any

from arena_worker.errors import AgentError
from arena_worker.job import Job
from arena_worker.tools import tool_function

Tools = dict[str, Callable[..., str]]


def build(job: Job) -> Tools:
    return {spec.name: tool_function(job, spec) for spec in job.tools}


def run(tools: Tools, job: Job) -> str:
    messages = [{"role": "system", "content": job.instructions}, {"role": "user", "content": job.input}]
    for _ in range(job.max_calls):
        reply = complete(job, messages)
        calls = reply.get("tool_calls")
        if not calls:
            if not reply.get("content"):
                raise AgentError("the model sent an empty reply")
            return str(reply["content"])
        messages.append({"role": "assistant", "content": reply.get("content"), "tool_calls": calls})
        for call in calls:
            result = run_call(tools, call["function"]["name"], call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    raise AgentError(f"no answer after {job.max_calls} calls")


def run_call(tools: Tools, name: str, arguments: str) -> str:
    """Whatever goes wrong, the model is told."""
    if name not in tools:
        return f"Error: there is no tool named {name}."
    try:
        return tools[name](**json.loads(arguments))
    except Exception as error:
        return f"Error: {error}"


def complete(job: Job, messages: list[dict[str, Any]]) -> Any:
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
    request = urllib.request.Request(
        f"{job.base_url}/chat/completions",
        json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode(),
        {"Content-Type": "application/json", "Authorization": f"Bearer {job.api_key}"},
    )
    with urllib.request.urlopen(request, timeout=job.timeout) as response:
        return json.load(response)["choices"][0]["message"]
