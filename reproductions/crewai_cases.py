# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["crewai==1.15.44", "mcp==1.30.0", "openai==2.54.0"]
# ///
"""CrewAI, with the model "openai/…", which is Chat Completions, not streamed."""

import offline  # noqa: F401

# isort: split
from typing import Annotated, Any

from crewai import LLM, Agent, Crew, Task
from crewai.events import LLMCallCompletedEvent, crewai_event_bus
from crewai.mcp import MCPServerHTTP
from crewai.tools import tool
from pydantic import Field

import help_desk
from runner import Program, Result, ran
from scenarios import Case
from user import User


@tool("search")
def search(
    query: Annotated[str, Field(description="Words to look for.")],
    k: Annotated[int, Field(description="How many pages to return.")] = 3,
) -> str:
    """Search the gazetteer of the Varrow Islands."""
    return ran("search", query=query, k=k)


@tool("calculator")
def calculator(expression: Annotated[str, Field(description="For example (2 + 3) * 4.")]) -> str:
    """Evaluate an arithmetic expression."""
    return ran("calculator", expression=expression)


@tool("clear_logs")
def clear_logs(
    folder: str, dry_run: Annotated[bool, Field(description="Only say what would be removed.")] = False
) -> str:
    """Remove the logs in a folder."""
    return ran("clear_logs", folder=folder, dry_run=dry_run)


@tool("clear_any_logs")
def clear_any_logs(
    folder: str = "ALL",
    dry_run: Annotated[bool, Field(description="Only say what would be removed.")] = False,
) -> str:
    """Remove the logs in a folder."""
    return ran("clear_any_logs", folder=folder, dry_run=dry_run)


@tool("pay")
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
        name: tool(name)(help_desk.annotated(each, lambda text: Field(description=text)))
        for name, each in help_desk.TOOLS.items()
    },
}


NO_APPROVAL = (
    "a tool hook can only wait within its process, and @human_feedback pauses between a Flow's steps"
)


completed: list[LLMCallCompletedEvent] = []


@crewai_event_bus.on(LLMCallCompletedEvent)
def listen(source: object, event: LLMCallCompletedEvent) -> None:
    """A crew's output has no finish reason. Only a listener is given one."""
    completed.append(event)


def agent_for(case: Case, **settings: Any) -> Agent:
    return Agent(
        role="Assistant",
        goal="Answer.",
        backstory=case.instructions,
        llm=LLM(model="openai/gpt-4.1-mini", stream=case.stream),
        **settings,
    )


def kick_off(case: Case, agent: Agent) -> Result:
    task = Task(description=case.question, expected_output="The answer.", agent=agent)
    output = Crew(agents=[agent], tasks=[task]).kickoff()
    crewai_event_bus.flush()
    reason = max(completed, key=lambda event: event.timestamp).finish_reason
    return Result(output.raw, None if reason == "stop" else f"LLMCallCompletedEvent.finish_reason={reason}")


def run(case: Case) -> Result:
    return kick_off(case, agent_for(case, tools=[TOOLS[name] for name in case.tools]))


def chat(case: Case, user: User) -> None:
    agent = agent_for(case, tools=[TOOLS[name] for name in case.tools], conversational=True)
    user.talk(lambda question: agent.handle_turn(question).raw)


def over_mcp(case: Case, url: str) -> Result:
    """On Python 3.11 each result is replaced by an error from closing the connection. On 3.12 it is not."""
    return kick_off(case, agent_for(case, mcps=[MCPServerHTTP(url=url)]))


if __name__ == "__main__":
    Program(run, chat, over_mcp, approval=NO_APPROVAL).main()
