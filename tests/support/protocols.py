"""Requests in each protocol's own form, and the mock's answers to them without a server."""

import gzip
import json
from urllib.parse import urlsplit

import yaml

from arena_gateway.conversation import ApiError, Call, Reply
from arena_gateway.protocols import PROTOCOLS
from arena_gateway.protocols.stored_history import History
from arena_gateway.scripted import replies

FIRST_PARTIES = ("api.openai.com", "api.anthropic.com")
SCHEMA = {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]}
USER = {"role": "user", "content": "How many A1 are left?"}
STOCK = Call("stock", '{"sku":"A1"}')
REPLIES = {
    "text": Reply('17 are left — "十七" 🙂\n\ndata: [DONE]\n\n'),
    "call": Reply(calls=[STOCK]),
    "no arguments": Reply(calls=[Call("stock", "{}")]),
    "batch": Reply("Let me look.", [STOCK, Call("stock", '{"sku":"Ü2","more":[1,2.5,null]}')]),
    "empty": Reply(),
}


def request(protocol, conversation=(USER,), /, **fields):
    key = "input" if protocol == "responses" else "messages"
    required = {"max_tokens": 1024} if protocol == "messages" else {}
    return {"model": PROTOCOLS[protocol].DEFAULT_MODEL, key: list(conversation), **required, **fields}


def tool(protocol, name="stock", schema=SCHEMA, **fields):
    named = {"name": name, "description": "Units in stock.", **fields}
    return {
        "chat": {"type": "function", "function": {**named, "parameters": schema}},
        "responses": {"type": "function", **named, "parameters": schema},
        "messages": {**named, "input_schema": schema},
    }[protocol]


def calls(protocol, *ids, name="stock", text=None):
    """The messages of an assistant's turn."""
    if protocol == "chat":
        function = {"name": name, "arguments": STOCK.arguments}
        made = [{"id": each, "type": "function", "function": function} for each in ids]
        return [{"role": "assistant", "content": text, "tool_calls": made}]
    if protocol == "responses":
        call = {"type": "function_call", "name": name, "arguments": STOCK.arguments}
        said = [{"role": "assistant", "content": text}] if text else []
        return [*said, *({**call, "call_id": each} for each in ids)]
    uses = [{"type": "tool_use", "id": each, "name": name, "input": {"sku": "A1"}} for each in ids]
    return [{"role": "assistant", "content": [{"type": "text", "text": text}] * bool(text) + uses}]


def results(protocol, *ids):
    if protocol == "chat":
        return [{"role": "tool", "tool_call_id": each, "content": "17 units"} for each in ids]
    if protocol == "responses":
        return [{"type": "function_call_output", "call_id": each, "output": "17 units"} for each in ids]
    blocks = [{"type": "tool_result", "tool_use_id": each, "content": "17 units"} for each in ids]
    return [{"role": "user", "content": blocks}]


def encode(body):
    return body if isinstance(body, bytes) else json.dumps(body).encode()


def parse(protocol, body):
    return PROTOCOLS[protocol].parse(encode(body))


def answer(protocol, body, reply=REPLIES["text"], history=None):
    speaker, body, history = PROTOCOLS[protocol], encode(body), history or History()
    try:
        prompt = replies.accept(speaker, body, history)
    except ApiError as refusal:
        return replies.refused(speaker, body, refusal, "invalid")
    return replies.answered(speaker, body, prompt, replies.with_call_ids(speaker, reply, 0), history)


def error(protocol, body, status=400, history=None):
    exchange = answer(protocol, body, history=history)
    assert exchange.status == status, exchange.response
    return json.loads(exchange.response)["error"]


def real_traffic(outside_data):
    lines = (outside_data / "real-traffic" / "exchanges.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def cassette_traffic(outside_data):
    """The exchanges of the vcrpy cassettes that are on our protocols, in the form of `real_traffic`."""
    for path in sorted((outside_data / "vcr-cassettes").glob("*.yaml")):
        for each in yaml.load(path.read_bytes(), yaml.CSafeLoader)["interactions"]:
            url, body = urlsplit(each["request"]["uri"]), each["response"]["body"]["string"]
            if isinstance(body, bytes) and body.startswith(b"\x1f\x8b"):
                body = gzip.decompress(body)
            for protocol in (name for name in PROTOCOLS if url.path.endswith(PROTOCOLS[name].PATH)):
                yield {
                    "cassette": path.name,
                    "provider": url.hostname,
                    "protocol": protocol,
                    "request": json.loads(each["request"]["body"]),
                    "status": each["response"]["status"]["code"],
                    "response": body if isinstance(body, str) else body.decode(),
                }
