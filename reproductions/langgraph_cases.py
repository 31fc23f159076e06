# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "langgraph==1.3.6",
#     "langchain[mcp]==1.7.1",
#     "langchain-core==1.9.8",
#     "langchain-openai==1.8.11",
#     "langgraph-checkpoint-sqlite==3.2.0",
#     "fastmcp==4.2.12",
#     "mcp==2.4.1",
#     "openai==3.77.0",
# ]
# ///
"""LangGraph through create_agent, with the model "openai:…", which is Chat Completions, not streamed."""

import offline  # noqa: F401

# isort: split
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


@tool(parse_docstring=True)
def search(query: str, k: int = 3) -> str:
    """Search the gazetteer of the Varrow Islands.

    Args:
        query: Words to look for.
        k: How many pages to return.
    """
    return ran("search", query=query, k=k)


@tool(parse_docstring=True)
def calculator(expression: str) -> str:
    """Evaluate an arithmetic expression.

    Args:
        expression: For example (2 + 3) * 4.
    """
    return ran("calculator", expression=expression)


@tool(parse_docstring=True)
def clear_logs(folder: str, dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        dry_run: Only say what would be removed.
    """
    return ran("clear_logs", folder=folder, dry_run=dry_run)


@tool(parse_docstring=True)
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
    **{name: tool(each, parse_docstring=True) for name, each in help_desk.TOOLS.items()},
}


MODEL = "openai:gpt-4.1-mini"
THREAD = {"configurable": {"thread_id": "1"}}


def agent_for(case: Case, **settings: Any) -> Any:
    tools = [TOOLS[name] for name in case.tools]
    return create_agent(MODEL, tools=tools, system_prompt=case.instructions, **settings)


def result_of(state: dict[str, Any]) -> Result:
    last = state["messages"][-1]
    reason = last.response_metadata.get("finish_reason")
    return Result(last.text, None if reason == "stop" else f"finish_reason={reason}")


def run(case: Case) -> Result:
    agent, start = agent_for(case), {"messages": [{"role": "user", "content": case.question}]}
    if not case.stream:
        return result_of(agent.invoke(start))
    states = [
        data for mode, data in agent.stream(start, stream_mode=["messages", "values"]) if mode == "values"
    ]
    return result_of(states[-1])


def invoke_with_approval(case: Case, start: Any) -> Result:
    with SqliteSaver.from_conn_string("checkpoints.db") as saver:
        middleware = [HumanInTheLoopMiddleware(interrupt_on={"pay": True})]
        state = agent_for(case, middleware=middleware, checkpointer=saver).invoke(start, THREAD)
        if "__interrupt__" in state:
            end_process()
    return result_of(state)


def pause(case: Case) -> Result:
    return invoke_with_approval(case, {"messages": [{"role": "user", "content": case.question}]})


def approve(case: Case) -> Result:
    return invoke_with_approval(case, Command(resume={"decisions": [{"type": "approve"}]}))


async def chat(case: Case, user: User) -> None:
    agent = agent_for(case, checkpointer=InMemorySaver())

    async def answer(question: str) -> str:
        state = await agent.ainvoke({"messages": [{"role": "user", "content": question}]}, THREAD)
        return state["messages"][-1].text

    await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    from langchain.mcp import MCPAdapter

    async with MCPAdapter(url) as server:
        agent = create_agent(MODEL, tools=await server.list_tools(), system_prompt=case.instructions)
        return result_of(await agent.ainvoke({"messages": [{"role": "user", "content": case.question}]}))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve)).main()
