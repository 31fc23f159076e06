# /// script
# requires-python = ">=3.11"
# dependencies = ["google-adk[mcp,openai]==2.17.1", "litellm==1.115.1", "mcp==2.4.1", "openai==3.77.0"]
# ///
"""Google ADK, with LiteLlm, which is Chat Completions, not streamed."""

import offline  # noqa: F401

# isort: split
from pathlib import Path
from typing import Any

from google.adk.agents import Agent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.events import Event
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.tools import FunctionTool
from google.genai import types

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


def search(query: str, k: int = 3) -> str:
    """Search the gazetteer of the Varrow Islands.

    Args:
        query: Words to look for.
        k: How many pages to return.
    """
    return ran("search", query=query, k=k)


def calculator(expression: str) -> str:
    """Evaluate an arithmetic expression.

    Args:
        expression: For example (2 + 3) * 4.
    """
    return ran("calculator", expression=expression)


def clear_logs(folder: str, dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_logs", folder=folder, dry_run=dry_run)


def clear_any_logs(folder: str = "ALL", dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_any_logs", folder=folder, dry_run=dry_run)


def pay(invoice: str) -> str:
    """Pay an invoice."""
    return ran("pay", invoice=invoice)


TOOLS = {
    "search": search,
    "calculator": calculator,
    "clear_logs": clear_logs,
    "clear_any_logs": clear_any_logs,
    "pay": pay,
    **help_desk.TOOLS,
}


CONFIRMATION = "adk_request_confirmation"


async def send(case: Case, part: types.Part, tools: list[Any], sessions: Any) -> list[Event]:
    agent = Agent(
        name="assistant",
        model=LiteLlm(model="openai/gpt-4.1-mini"),
        instruction=case.instructions,
        tools=tools,
    )
    runner = Runner(agent=agent, app_name="app", session_service=sessions, auto_create_session=True)
    events = runner.run_async(
        user_id="user",
        session_id="session",
        new_message=types.Content(role="user", parts=[part]),
        run_config=RunConfig(streaming_mode=StreamingMode.SSE) if case.stream else None,
    )
    return [event async for event in events]


def result_of(events: list[Event]) -> Result:
    final = [event for event in events if event.is_final_response()][-1]
    text = final.content.parts[0].text if final.content and final.content.parts else None
    return Result(text, f"error_code={final.error_code}" if final.error_code else None)


async def run(case: Case) -> Result:
    tools = [TOOLS[name] for name in case.tools]
    return result_of(await send(case, types.Part(text=case.question), tools, InMemorySessionService()))


async def send_with_approval(case: Case, part: types.Part) -> list[Event]:
    tools = [FunctionTool(pay, require_confirmation=True)]
    return await send(case, part, tools, SqliteSessionService("sessions.db"))


async def pause(case: Case) -> Result:
    events = await send_with_approval(case, types.Part(text=case.question))
    for call in (call for event in events for call in event.get_function_calls()):
        if call.name == CONFIRMATION:
            Path("call-id").write_text(call.id)
            end_process()
    return result_of(events)


async def approve(case: Case) -> Result:
    response = types.FunctionResponse(
        id=Path("call-id").read_text(), name=CONFIRMATION, response={"confirmed": True}
    )
    return result_of(await send_with_approval(case, types.Part(function_response=response)))


async def chat(case: Case, user: User) -> None:
    tools, sessions = [TOOLS[name] for name in case.tools], InMemorySessionService()

    async def answer(question: str) -> str | None:
        return result_of(await send(case, types.Part(text=question), tools, sessions)).returned

    await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    from google.adk.tools.mcp_tool import McpToolset, StreamableHTTPConnectionParams

    toolset = McpToolset(connection_params=StreamableHTTPConnectionParams(url=url))
    try:
        return result_of(
            await send(case, types.Part(text=case.question), [toolset], InMemorySessionService())
        )
    finally:
        await toolset.close()


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve)).main()
