"""The wrapped program: one question, and the result of each call that it is given."""

import json
import os
import urllib.request

tool = {"type": "function", "function": {"name": "calculator", "parameters": {"type": "object"}}}
messages = [{"role": "user", "content": "What is 347 times 29?"}]
while messages[-1]["role"] != "assistant":
    body = json.dumps({"model": "gpt-4.1-mini", "messages": messages, "tools": [tool]}).encode()
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urllib.request.urlopen(
        urllib.request.Request(url, body, {"content-type": "application/json"})
    ) as reply:
        message = json.load(reply)["choices"][0]["message"]
    calls = message.get("tool_calls") or []
    messages += [message, *({"role": "tool", "tool_call_id": c["id"], "content": "10063"} for c in calls)]
print(messages[-1]["content"])
