# /// script
# requires-python = ">=3.11"
# dependencies = ["strands-agents[openai]==1.72.0", "mcp==2.3.0", "openai==3.77.0"]
# ///
"""Strands Agents, with OpenAIModel, which is Chat Completions, streamed."""

import offline  # noqa: F401

# isort: split
from pathlib import Path
from typing import Any

from strands import Agent, tool
from strands.agent import AgentResult
from strands.models.openai import OpenAIModel
from strands.session import FileSessionManager
from strands.vended_interventions.hitl import HumanInTheLoop

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


@tool
def search(query: str, k: int = 3) -> str:
    """Search the gazetteer of the Varrow Islands.

    Args:
        query: Words to look for.
        k: How many pages to return.
    """
    return ran("search", query=query, k=k)


@tool
def calculator(expression: str) -> str:
    """Evaluate an arithmetic expression.

    Args:
        expression: For example (2 + 3) * 4.
    """
    return ran("calculator", expression=expression)


@tool
def clear_logs(folder: str, dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_logs", folder=folder, dry_run=dry_run)


@tool
def clear_any_logs(folder: str = "ALL", dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_any_logs", folder=folder, dry_run=dry_run)


@tool
def pay(invoice: str) -> str:
    """Pay an invoice."""
    return ran("pay", invoice=invoice)


TOOLS = {
    "search": search,
    "calculator": calculator,
    "clear_logs": clear_logs,
    "clear_any_logs": clear_any_logs,
    "pay": pay,
    **{name: tool(each) for name, each in help_desk.TOOLS.items()},
}


def agent_for(case: Case, tools: list[Any] | None = None, **settings: Any) -> Agent:
    model, tools = OpenAIModel(model_id="gpt-4.1-mini"), tools or [TOOLS[name] for name in case.tools]
    # With no callback handler it prints nothing. It still streams.
    return Agent(model=model, system_prompt=case.instructions, tools=tools, callback_handler=None, **settings)


def result_of(result: AgentResult) -> Result:
    return Result(
        str(result).strip(), None if result.stop_reason == "end_turn" else f"stop_reason={result.stop_reason}"
    )


def run(case: Case) -> Result:
    return result_of(agent_for(case)(case.question))


def careful_agent(case: Case) -> Agent:
    session = FileSessionManager(session_id="session", storage_dir="sessions")
    return agent_for(case, interventions=[HumanInTheLoop()], session_manager=session)


def pause(case: Case) -> Result:
    result = careful_agent(case)(case.question)
    if result.stop_reason == "interrupt":
        Path("interrupt-id").write_text(result.interrupts[0].id)
        end_process()
    return result_of(result)


def approve(case: Case) -> Result:
    response = {"interruptId": Path("interrupt-id").read_text(), "response": "yes"}
    return result_of(careful_agent(case)([{"interruptResponse": response}]))


async def chat(case: Case, user: User) -> None:
    agent = agent_for(case)

    async def answer(question: str) -> str | None:
        return result_of(await agent.invoke_async(question)).returned

    await user.talk_async(answer)


def over_mcp(case: Case, url: str) -> Result:
    from strands.tools.mcp import MCPClient

    agent = agent_for(case, [MCPClient(url=url)])
    try:
        return result_of(agent(case.question))
    finally:
        agent.cleanup()


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve), streams_as_shipped=True).main()
