# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "agent-framework-core==1.26.0",
#     "agent-framework-openai==1.18.2",
#     "mcp==2.4.1",
#     "openai==3.77.0",
#     "tenacity==9.2.1",  # its MCP client needs this to connect, and does not ask for it
# ]
# ///
"""Microsoft Agent Framework, with OpenAIChatClient, which is Responses, not streamed."""

import offline  # noqa: F401

# isort: split
import json
from pathlib import Path
from typing import Annotated, Any

from agent_framework import Agent, AgentResponse, AgentSession, Content, MCPStreamableHTTPTool, Message, tool
from agent_framework.openai import OpenAIChatClient
from pydantic import Field

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


@tool
def search(
    query: Annotated[str, Field(description="Words to look for.")],
    k: Annotated[int, Field(description="How many pages to return.")] = 3,
) -> str:
    """Search the gazetteer of the Varrow Islands."""
    return ran("search", query=query, k=k)


@tool
def calculator(expression: Annotated[str, Field(description="For example (2 + 3) * 4.")]) -> str:
    """Evaluate an arithmetic expression."""
    return ran("calculator", expression=expression)


@tool
def clear_logs(
    folder: str, dry_run: Annotated[bool, Field(description="Only say what would be removed.")] = False
) -> str:
    """Remove the logs in a folder."""
    return ran("clear_logs", folder=folder, dry_run=dry_run)


@tool
def clear_any_logs(
    folder: str = "ALL",
    dry_run: Annotated[bool, Field(description="Only say what would be removed.")] = False,
) -> str:
    """Remove the logs in a folder."""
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
    **{
        name: tool(help_desk.annotated(each, lambda text: Field(description=text)))
        for name, each in help_desk.TOOLS.items()
    },
}


@tool(name="pay", approval_mode="always_require")
def pay_if_approved(invoice: str) -> str:
    """Pay an invoice."""
    return ran("pay", invoice=invoice)


def agent_for(case: Case, tools: list[Any]) -> Agent:
    return Agent(client=OpenAIChatClient(model="gpt-4.1-mini"), instructions=case.instructions, tools=tools)


def result_of(response: AgentResponse) -> Result:
    reason = response.finish_reason
    return Result(response.text, None if reason in (None, "stop") else f"finish_reason={reason}")


async def run(case: Case) -> Result:
    agent = agent_for(case, [TOOLS[name] for name in case.tools])
    if case.stream:
        return result_of(await agent.run(case.question, stream=True).get_final_response())
    return result_of(await agent.run(case.question))


async def pause(case: Case) -> Result:
    agent = agent_for(case, [pay_if_approved])
    session = agent.create_session()
    response = await agent.run(case.question, session=session)
    for request in response.user_input_requests:
        Path("state.json").write_text(json.dumps([session.to_dict(), request.to_dict()]))
        end_process()
    return result_of(response)


async def approve(case: Case) -> Result:
    session, request = json.loads(Path("state.json").read_text())
    approval = Message("user", [Content.from_dict(request).to_function_approval_response(True)])
    agent = agent_for(case, [pay_if_approved])
    return result_of(await agent.run(approval, session=AgentSession.from_dict(session)))


async def chat(case: Case, user: User) -> None:
    agent = agent_for(case, [TOOLS[name] for name in case.tools])
    session = agent.create_session()

    async def answer(question: str) -> str:
        return (await agent.run(question, session=session)).text

    await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    async with MCPStreamableHTTPTool(name="harbour", url=url) as server:
        return result_of(await agent_for(case, [server]).run(case.question))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve)).main()
