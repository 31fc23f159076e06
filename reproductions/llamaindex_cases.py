# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "llama-index-core==0.14.26",
#     "llama-index-llms-openai==0.9.1",
#     "llama-index-tools-mcp==0.6.0",
#     "llama-index-workflows==2.26.1",
#     "mcp==2.4.1",
#     "openai==3.77.0",
#     "pydantic==2.13.5",  # with 2.14, a saved Context lacks its memory, and a resumed run raises
# ]
# ///
"""LlamaIndex's FunctionAgent, with OpenAI, which is Chat Completions, streamed."""

import offline  # noqa: F401

# isort: split
import asyncio
import json
from pathlib import Path
from typing import Annotated, Any

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent
from llama_index.llms.openai import OpenAI

import help_desk
from runner import Program, Result, end_process, ran
from scenarios import Case
from user import User


def search(
    query: Annotated[str, "Words to look for."], k: Annotated[int, "How many pages to return."] = 3
) -> str:
    """Search the gazetteer of the Varrow Islands."""
    return ran("search", query=query, k=k)


def calculator(expression: Annotated[str, "For example (2 + 3) * 4."]) -> str:
    """Evaluate an arithmetic expression."""
    return ran("calculator", expression=expression)


def clear_logs(folder: str, dry_run: Annotated[bool, "Only say what would be removed."] = False) -> str:
    """Remove the logs in a folder."""
    return ran("clear_logs", folder=folder, dry_run=dry_run)


def clear_any_logs(
    folder: str = "ALL", dry_run: Annotated[bool, "Only say what would be removed."] = False
) -> str:
    """Remove the logs in a folder."""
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
    **{name: help_desk.annotated(each, str) for name, each in help_desk.TOOLS.items()},
}


def agent_for(case: Case, tools: list[Any]) -> FunctionAgent:
    return FunctionAgent(llm=OpenAI(model="gpt-4.1-mini"), system_prompt=case.instructions, tools=tools)


async def run(case: Case) -> Result:
    # The finish reason is only in the provider's own payload, `raw`, so there is no flag to read.
    return Result(str(await agent_for(case, [TOOLS[name] for name in case.tools]).run(case.question)))


async def pay_if_approved(ctx: Context, invoice: str) -> str:
    """Pay an invoice."""
    question = InputRequiredEvent(prefix=f"Pay {invoice}?")
    answer = await ctx.wait_for_event(HumanResponseEvent, waiter_id=invoice, waiter_event=question)
    return ran("pay", invoice=invoice) if answer.response == "yes" else "Not approved."


def careful_agent(case: Case) -> FunctionAgent:
    return agent_for(case, [FunctionTool.from_defaults(pay_if_approved, name="pay")])


async def pause(case: Case) -> Result:
    handler = careful_agent(case).run(case.question)
    async for event in handler.stream_events():
        if isinstance(event, InputRequiredEvent):
            Path("context.json").write_text(json.dumps(handler.ctx.to_dict()))
            end_process()
    return Result(str(await handler))


async def approve(case: Case) -> Result:
    agent = careful_agent(case)
    handler = agent.run(ctx=Context.from_dict(agent, json.loads(Path("context.json").read_text())))
    handler.ctx.send_event(HumanResponseEvent(response="yes"))
    return Result(str(await handler))


async def chat(case: Case, user: User) -> None:
    agent = agent_for(case, [TOOLS[name] for name in case.tools])
    context = Context(agent)

    async def answer(question: str) -> str:
        handler = agent.run(question, ctx=context)
        try:
            return str(await handler)
        except asyncio.CancelledError:  # the run has a task of its own
            await handler.cancel_run()
            raise

    await user.talk_async(answer)


async def over_mcp(case: Case, url: str) -> Result:
    from llama_index.tools.mcp import BasicMCPClient, McpToolSpec

    tools = await McpToolSpec(BasicMCPClient(url)).to_tool_list_async()
    return Result(str(await agent_for(case, tools).run(case.question)))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=(pause, approve), streams_as_shipped=True).main()
