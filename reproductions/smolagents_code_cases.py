# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "smolagents[mcp,openai]==1.26.0",
#     "mcp==1.30.0",  # with 2, its MCP client cannot be imported
#     "mcpadapt==0.1.19",
#     "openai==3.77.0",
# ]
# ///
"""smolagents' CodeAgent, with OpenAIModel, which is Chat Completions, not streamed."""

import offline  # noqa: F401

# isort: split
from smolagents import CodeAgent, LogLevel, MCPClient, OpenAIModel, Tool, tool

import help_desk
from runner import Program, Result, ran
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
        folder: The folder.
        dry_run: Only say what would be removed.
    """
    return ran("clear_logs", folder=folder, dry_run=dry_run)


@tool
def clear_any_logs(folder: str = "ALL", dry_run: bool = False) -> str:
    """Remove the logs in a folder.

    Args:
        folder: The folder.
        dry_run: Only say what would be removed.
    """
    return ran("clear_any_logs", folder=folder, dry_run=dry_run)


@tool
def pay(invoice: str) -> str:
    """Pay an invoice.

    Args:
        invoice: The invoice.
    """
    return ran("pay", invoice=invoice)


TOOLS = {
    "search": search,
    "calculator": calculator,
    "clear_logs": clear_logs,
    "clear_any_logs": clear_any_logs,
    "pay": pay,
    **{name: tool(each) for name, each in help_desk.TOOLS.items()},
}


NO_APPROVAL = "it cannot hold a call: interrupt() and step_callbacks act after a step's tools have run"


def agent_for(case: Case, tools: list[Tool]) -> CodeAgent:
    return CodeAgent(
        tools=tools,
        model=OpenAIModel(model_id="gpt-4.1-mini"),
        instructions=case.instructions,
        stream_outputs=case.stream,
        verbosity_level=LogLevel.OFF,
    )


def run(case: Case) -> Result:
    agent = agent_for(case, [TOOLS[name] for name in case.tools])
    result = agent.run(case.question, return_full_result=True)
    return Result(result.output, None if result.state == "success" else f"state={result.state}")


def chat(case: Case, user: User) -> None:
    agent = agent_for(case, [TOOLS[name] for name in case.tools])
    user.talk(lambda question: agent.run(question, reset=False))


def over_mcp(case: Case, url: str) -> Result:
    with MCPClient({"url": url, "transport": "streamable-http"}, structured_output=False) as tools:
        return Result(agent_for(case, tools).run(case.question))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=NO_APPROVAL).main()
