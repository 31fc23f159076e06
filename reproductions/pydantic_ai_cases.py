# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "pydantic-ai-slim[mcp,openai]==2.85.0",
#     "fastmcp-slim==4.2.12",
#     "mcp==2.4.1",
#     "openai==3.77.0",
# ]
# ///
"""Pydantic AI, with the model "openai:…", which is Responses, not streamed."""

import offline  # noqa: F401

# isort: split
from pathlib import Path

from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelResponse,
    Tool,
)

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


MODEL = "openai:gpt-4.1-mini"


def flag_of(response: ModelResponse) -> str | None:
    return None if response.finish_reason == "stop" else f"finish_reason={response.finish_reason}"


async def run(case: Case) -> Result:
    agent = Agent(MODEL, instructions=case.instructions, tools=[TOOLS[name] for name in case.tools])
    if case.stream:
        async with agent.run_stream(case.question) as stream:
            return Result(await stream.get_output(), flag_of(stream.response))
    result = await agent.run(case.question)
    return Result(result.output, flag_of(result.response))


def careful_agent(case: Case) -> Agent:
    tools = [Tool(pay, requires_approval=True)]
    return Agent(MODEL, instructions=case.instructions, tools=tools, output_type=[str, DeferredToolRequests])


async def pause(case: Case) -> Result:
    result = await careful_agent(case).run(case.question)
    if isinstance(result.output, DeferredToolRequests):
        Path("messages.json").write_bytes(result.all_messages_json())
        end_process()
    return Result(result.output)


async def approve(case: Case) -> Result:
    messages = ModelMessagesTypeAdapter.validate_json(Path("messages.json").read_bytes())
    decisions = DeferredToolResults(approvals={call.tool_call_id: True for call in messages[-1].tool_calls})
    result = await careful_agent(case).run(message_history=messages, deferred_tool_results=decisions)
    return Result(result.output)


async def chat(case: Case, user: User) -> None:
    agent = Agent(MODEL, instructions=case.instructions, tools=[TOOLS[name] for name in case.tools])
    history: list[ModelMessage] = []

    async def answer(question: str) -> str:
        result = await agent.run(question, message_history=history)
        history.extend(result.new_messages())
        return result.output

    await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    from pydantic_ai.mcp import MCPToolset

    async with Agent(MODEL, instructions=case.instructions, toolsets=[MCPToolset(url)]) as agent:
        return Result((await agent.run(case.question)).output)


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve)).main()
