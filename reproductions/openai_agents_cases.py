# /// script
# requires-python = ">=3.11"
# dependencies = ["openai-agents==0.30.0", "mcp==2.4.1", "openai==3.77.0"]
# ///
"""The OpenAI Agents SDK, with a model's name, which is Responses, not streamed."""

import offline  # noqa: F401

# isort: split
from pathlib import Path
from typing import Any

from agents import Agent, Runner, RunState, SQLiteSession, function_tool

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


@function_tool
def search(query: str, k: int = 3) -> str:
    """Search the gazetteer of the Varrow Islands.

    Args:
        query: Words to look for.
        k: How many pages to return.
    """
    return ran("search", query=query, k=k)


@function_tool
def calculator(expression: str) -> str:
    """Evaluate an arithmetic expression.

    Args:
        expression: For example (2 + 3) * 4.
    """
    return ran("calculator", expression=expression)


@function_tool
def clear_logs(folder: str, dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_logs", folder=folder, dry_run=dry_run)


@function_tool
def clear_any_logs(folder: str = "ALL", dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_any_logs", folder=folder, dry_run=dry_run)


@function_tool
def pay(invoice: str) -> str:
    """Pay an invoice."""
    return ran("pay", invoice=invoice)


TOOLS = {
    "search": search,
    "calculator": calculator,
    "clear_logs": clear_logs,
    "clear_any_logs": clear_any_logs,
    "pay": pay,
    **{name: function_tool(each) for name, each in help_desk.TOOLS.items()},
}


@function_tool(name_override="pay", needs_approval=True)
def pay_if_approved(invoice: str) -> str:
    """Pay an invoice."""
    return ran("pay", invoice=invoice)


def agent_for(case: Case, tools: list[Any]) -> Agent:
    return Agent(name="Assistant", instructions=case.instructions, model="gpt-4.1-mini", tools=tools)


async def run(case: Case) -> Result:
    agent = agent_for(case, [TOOLS[name] for name in case.tools])
    if not case.stream:
        return Result((await Runner.run(agent, case.question)).final_output)
    result = Runner.run_streamed(agent, case.question)
    async for _ in result.stream_events():
        pass
    return Result(result.final_output)


async def pause(case: Case) -> Result:
    result = await Runner.run(agent_for(case, [pay_if_approved]), case.question)
    if result.interruptions:
        Path("state.json").write_text(result.to_state().to_string())
        end_process()
    return Result(result.final_output)


async def approve(case: Case) -> Result:
    agent = agent_for(case, [pay_if_approved])
    state = await RunState.from_string(agent, Path("state.json").read_text())
    for interruption in state.get_interruptions():
        state.approve(interruption)
    return Result((await Runner.run(agent, state)).final_output)


async def chat(case: Case, user: User) -> None:
    agent, session = agent_for(case, [TOOLS[name] for name in case.tools]), SQLiteSession("session")

    async def answer(question: str) -> str:
        return (await Runner.run(agent, question, session=session)).final_output

    await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    from agents.mcp import MCPServerStreamableHttp

    async with MCPServerStreamableHttp(params={"url": url}) as server:
        agent = agent_for(case, []).clone(mcp_servers=[server])
        return Result((await Runner.run(agent, case.question)).final_output)


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve)).main()
