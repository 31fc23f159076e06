"""The Claude Agent SDK. Each query starts the Claude Code program that the package bundles."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import claude_agent_sdk
from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    McpServerConfig,
    ResultMessage,
    create_sdk_mcp_server,
    query,
)

from arena_worker import conversations
from arena_worker.errors import AgentError
from arena_worker.frameworks.claude_agent_sdk import hardened
from arena_worker.frameworks.claude_agent_sdk.hooks import hooks
from arena_worker.frameworks.claude_agent_sdk.mcp_tools import PREFIX, SERVER, mcp_tool
from arena_worker.frameworks.claude_agent_sdk.teams import with_subagents
from arena_worker.job import Answer, Job, Pause, PendingCall, ReportedUsage

# Left to itself, the SDK falls back on any `claude` that it finds on the machine.
BUNDLED_CLI = Path(claude_agent_sdk.__file__).parent / "_bundled" / "claude"
# Summarises at about 2,500 tokens of history. The percentage does nothing unless a window is set too.
EARLY_COMPACTION = {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "100000", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "4"}


def build(job: Job) -> ClaudeAgentOptions:
    server: McpServerConfig = (
        {"type": "http", "url": job.mcp_url}
        if job.over_mcp
        else create_sdk_mcp_server(SERVER, tools=[mcp_tool(job, spec) for spec in job.tools])
    )
    inputs = [job.input, *(turn.input for turn in job.turns)]
    options = ClaudeAgentOptions(
        cli_path=BUNDLED_CLI,
        model=job.model,
        system_prompt=job.instructions,
        tools=[],
        mcp_servers={SERVER: server},
        allowed_tools=[PREFIX + spec.name for spec in job.tools],
        max_turns=job.max_calls,
        hooks=hooks(job),
        output_format={"type": "json_schema", "schema": job.output_schema} if job.output_schema else None,
        setting_sources=[],
        strict_mcp_config=True,
        # As shipped, "/name" in a prompt runs a command, and "@path" reads a file of this machine.
        verbatim_prompts=any(text.lstrip().startswith("/") or "@" in text for text in inputs),
        # The folder's name is in the prompt and names the session's store, so it must not vary.
        cwd="/",
        env={
            "ANTHROPIC_BASE_URL": job.trial_url,
            "ANTHROPIC_API_KEY": job.api_key,
            "API_TIMEOUT_MS": str(round(job.timeout * 1000)),
            "CLAUDE_CONFIG_DIR": job.folder or str(Path.home() / "claude"),
            **(EARLY_COMPACTION if job.variant == "trimming" else {}),
            **(hardened.ENVIRONMENT if job.uses("stalls") else {}),
        },
    )
    return with_subagents(options, job) if job.variant == "subagent" else options


async def run(options: ClaudeAgentOptions, job: Job) -> Answer | Pause:
    if job.conversation is None:
        return await ending(query(prompt=job.input, options=options), job)
    client = await conversations.kept(job, lambda: asyncio.ensure_future(_connect(options, job)))
    await client.query(job.input)
    try:
        return await ending(client.receive_response(), job)
    except asyncio.CancelledError:
        await client.interrupt()
        await ending(client.receive_response(), job)  # or the next turn would read this one's result
        raise


async def _connect(options: ClaudeAgentOptions, job: Job) -> ClaudeSDKClient:
    """One client holds one conversation. After a restart it resumes the session."""
    client = ClaudeSDKClient(replace(options, resume=conversations.load(job)))
    await client.connect()
    conversations.close_at_end(client.disconnect)
    return client


async def resume(options: ClaudeAgentOptions, job: Job) -> Answer | Pause:
    assert job.resume
    return await ending(query(prompt=no_prompt(), options=replace(options, resume=job.resume.state)), job)


async def no_prompt() -> AsyncIterator[dict[str, Any]]:
    """Any text, even an empty one, would be a further turn."""
    prompts: list[dict[str, Any]] = []
    for prompt in prompts:
        yield prompt


async def ending(messages: AsyncIterator[object], job: Job) -> Answer | Pause:
    events = [message async for message in messages]
    results = [event for event in events if isinstance(event, ResultMessage)]
    if not results:
        raise AgentError("the query ended without a result")
    result = results[-1]
    conversations.save(job, result.session_id)
    if call := result.deferred_tool_use:
        return Pause([PendingCall(call.id, call.name.removeprefix(PREFIX))], result.session_id, usage(result))
    if job.output_schema:
        record = result.structured_output
        return Answer(None if record is None else json.dumps(record), usage(result), flag(result))
    text = hardened.whole_answer(events) if job.uses("cut-reply") and not result.is_error else None
    return Answer(text or result.result, usage(result), flag(result))


def flag(result: ResultMessage) -> str | None:
    if result.is_error:  # the text of such a result is the provider's error
        return f"is_error=True: {result.subtype}"
    is_normal = result.stop_reason in (None, "end_turn", "stop_sequence", "tool_use")
    return None if is_normal else f"stop_reason={result.stop_reason}"


def usage(result: ResultMessage) -> ReportedUsage:
    """From model_usage, as the SDK's guide advises: `usage` leaves sub-agents out."""
    models = (result.model_usage or {}).values()
    return ReportedUsage(
        sum(m["inputTokens"] + m["cacheCreationInputTokens"] + m["cacheReadInputTokens"] for m in models),
        sum(m["outputTokens"] for m in models),
    )
