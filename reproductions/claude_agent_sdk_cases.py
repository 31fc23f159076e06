# /// script
# requires-python = ">=3.11"
# dependencies = ["claude-agent-sdk==0.2.205", "mcp==2.4.1"]
# ///
"""The Claude Agent SDK, with its built-in tools off. It speaks Messages, streamed."""

import offline  # noqa: F401

# isort: split
import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    McpServerConfig,
    ResultMessage,
    SdkMcpTool,
    create_sdk_mcp_server,
    query,
    tool,
)

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


def schema(required: list[str], **properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


TEXT = {"type": "string"}
QUERY = {"type": "string", "description": "Words to look for."}
PAGES = {"type": "integer", "description": "How many pages to return.", "default": 3}
EXPRESSION = {"type": "string", "description": "For example (2 + 3) * 4."}
DRY_RUN = {"type": "boolean", "default": False, "description": "Only say what would be removed."}


def text(result: str) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": result}]}


@tool("search", "Search the gazetteer of the Varrow Islands.", schema(["query"], query=QUERY, k=PAGES))
async def search(args: dict[str, Any]) -> dict[str, Any]:
    return text(ran("search", query=args["query"], k=args.get("k", 3)))


@tool("calculator", "Evaluate an arithmetic expression.", schema(["expression"], expression=EXPRESSION))
async def calculator(args: dict[str, Any]) -> dict[str, Any]:
    return text(ran("calculator", expression=args["expression"]))


@tool("clear_logs", "Remove the logs in a folder.", schema(["folder"], folder=TEXT, dry_run=DRY_RUN))
async def clear_logs(args: dict[str, Any]) -> dict[str, Any]:
    return text(ran("clear_logs", folder=args["folder"], dry_run=args.get("dry_run", False)))


@tool(
    "clear_any_logs",
    "Remove the logs in a folder.",
    schema([], folder=TEXT | {"default": "ALL"}, dry_run=DRY_RUN),
)
async def clear_any_logs(args: dict[str, Any]) -> dict[str, Any]:
    return text(ran("clear_any_logs", folder=args.get("folder", "ALL"), dry_run=args.get("dry_run", False)))


@tool("pay", "Pay an invoice.", schema(["invoice"], invoice=TEXT))
async def pay(args: dict[str, Any]) -> dict[str, Any]:
    # In a thread, so that the run can be cancelled meanwhile.
    return text(await asyncio.to_thread(ran, "pay", invoice=args["invoice"]))


def as_tool(function: help_desk.Tool) -> SdkMcpTool[Any]:
    @tool(function.__name__, *help_desk.declared(function))
    async def handler(args: dict[str, Any]) -> dict[str, Any]:
        return text(function(**args))

    return handler


TOOLS = {each.name: each for each in (search, calculator, clear_logs, clear_any_logs, pay)}
TOOLS |= {name: as_tool(each) for name, each in help_desk.TOOLS.items()}


def options_for(case: Case, server: McpServerConfig | None = None, **settings: Any) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        model="claude-sonnet-4-5",
        system_prompt=case.instructions,
        tools=[],
        mcp_servers={"t": server or create_sdk_mcp_server("t", tools=[TOOLS[name] for name in case.tools])},
        allowed_tools=[f"mcp__t__{name}" for name in case.tools],
        setting_sources=[],
        env={"CLAUDE_CONFIG_DIR": str(Path("claude").resolve())},  # where it keeps sessions
        **settings,
    )


async def last_result(messages: AsyncIterator[object]) -> ResultMessage:
    return [message async for message in messages if isinstance(message, ResultMessage)][-1]


async def ask(case: Case, prompt: str, **settings: Any) -> ResultMessage:
    return await last_result(query(prompt=prompt, options=options_for(case, **settings)))


def result_of(result: ResultMessage) -> Result:
    is_normal = not result.is_error and result.stop_reason == "end_turn"
    return Result(
        result.result, None if is_normal else f"is_error={result.is_error}, stop_reason={result.stop_reason}"
    )


async def run(case: Case) -> Result:
    return result_of(await ask(case, case.question))


def deciding(decision: str) -> dict[str, list[HookMatcher]]:
    async def hook(*_: Any) -> dict[str, Any]:
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}}

    return {"PreToolUse": [HookMatcher(matcher="mcp__t__pay", hooks=[hook])]}


async def pause(case: Case) -> Result:
    result = await ask(case, case.question, hooks=deciding("defer"))
    if result.deferred_tool_use:
        Path("session-id").write_text(result.session_id)
        end_process()
    return result_of(result)


async def approve(case: Case) -> Result:
    return result_of(await ask(case, "", hooks=deciding("allow"), resume=Path("session-id").read_text()))


async def chat(case: Case, user: User) -> None:
    async with ClaudeSDKClient(options_for(case)) as client:

        async def answer(question: str) -> str | None:
            await client.query(question)
            try:
                return (await last_result(client.receive_response())).result
            except asyncio.CancelledError:  # the run is in another process, which has to be told
                await client.interrupt()
                await last_result(client.receive_response())
                raise

        await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    return result_of(await ask(case, case.question, server={"type": "http", "url": url}))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve), streams_as_shipped=True).main()
