"""The baseline, spoilt in how it holds a conversation or uses MCP. It runs in a worker."""

import json
from dataclasses import replace

from mutations import around

from arena_worker import conversations
from arena_worker.frameworks.vanilla.mcp_client import McpClient

_IN_MEMORY = {}


@around("load", conversations)
def forgets_each_turn(load, job):
    return None


@around("_file", conversations)
def mixes_conversations(file_of, job):
    return file_of(replace(job, conversation="everyone"))


@around("load", conversations)
def remembers_only_in_memory(load, job):
    _IN_MEMORY.setdefault(job.trial_url, 0)
    _IN_MEMORY[job.trial_url] += 1
    return load(job) if _IN_MEMORY[job.trial_url] > 1 else None


@around("save", conversations)
def keeps_unpaired_calls(save, job, history):
    save(job, [message for message in history if message.get("role") != "tool"])


@around("run_call")
def shortens_json(run_call, tools, name, arguments):
    result = run_call(tools, name, arguments)
    return json.dumps(dict(list(json.loads(result).items())[:2])) if result.startswith("{") else result


@around("_call", McpClient)
def resends_a_failed_call(call, client, name, **arguments):
    try:
        return call(client, name, **arguments)
    except Exception:
        return call(client, name, **arguments)


@around("_call", McpClient)
def reads_one_block(call, client, name, **arguments):
    return call(client, name, **arguments).split("\n")[0]


@around("build")
def calls_functions_instead(build, job):
    return build(replace(job, over_mcp=False))
