# /// script
# requires-python = ">=3.11"
# dependencies = ["agno[mcp,openai,sqlite]==3.1.10", "fastmcp==4.2.12", "mcp==2.4.1", "openai==3.77.0"]
# ///
"""Agno, with the model "openai:…", which is Responses, not streamed."""

import offline  # noqa: F401

# isort: split
from pathlib import Path

from agno.agent import Agent, RunOutput
from agno.db.sqlite import SqliteDb
from agno.run.base import RunStatus
from agno.tools import tool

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


def result_of(output: RunOutput) -> Result:
    return Result(
        output.content, None if output.status == RunStatus.completed else f"status={output.status.value}"
    )


def run(case: Case) -> Result:
    agent = Agent(model=MODEL, instructions=case.instructions, tools=[TOOLS[name] for name in case.tools])
    if not case.stream:
        return result_of(agent.run(case.question))
    *_, last = agent.run(case.question, stream=True, yield_run_output=True)
    return result_of(last) if isinstance(last, RunOutput) else Result(None, f"event={last.event}")


def careful_agent(case: Case) -> Agent:
    tools = [tool(requires_confirmation=True)(pay)]
    return Agent(model=MODEL, instructions=case.instructions, tools=tools, db=SqliteDb(db_file="agno.db"))


def pause(case: Case) -> Result:
    output = careful_agent(case).run(case.question, session_id="session")
    if output.is_paused:
        Path("run-id").write_text(output.run_id)
        end_process()
    return result_of(output)


def approve(case: Case) -> Result:
    agent = careful_agent(case)
    paused = agent.get_run_output(Path("run-id").read_text(), session_id="session")
    for requirement in paused.active_requirements:
        requirement.confirm()
    return result_of(
        agent.continue_run(run_id=paused.run_id, session_id="session", requirements=paused.requirements)
    )


def chat(case: Case, user: User) -> None:
    agent = Agent(
        model=MODEL,
        instructions=case.instructions,
        tools=[TOOLS[name] for name in case.tools],
        db=SqliteDb(db_file="agno.db"),
        add_history_to_context=True,
    )
    user.talk(lambda question: agent.run(question, session_id="session").content)


async def over_mcp(case: Case, url: str) -> Result:
    from agno.tools.mcp import MCPTools

    async with MCPTools(url=url, transport="streamable-http") as tools:
        agent = Agent(model=MODEL, instructions=case.instructions, tools=[tools])
        return result_of(await agent.arun(case.question))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve)).main()
