"""Several roles: a fixed graph, and the two patterns that LangChain's multi-agent guide writes by hand."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain.messages import HumanMessage, ToolMessage
from langchain.tools import BaseTool, ToolRuntime, tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from arena_worker.job import Job, Role

MakeAgent = Callable[[Job, Sequence[BaseTool]], Any]


def pipeline(job: Job, make_agent: MakeAgent) -> Any:
    def stage(role: Role) -> Any:
        agent = make_agent(job.as_role(role), [])

        async def work(state: MessagesState) -> dict[str, Any]:
            task, *outputs = state["messages"]
            brief = "\n\n".join(message.text for message in [task, *outputs[-1:]])
            ended = await agent.ainvoke({"messages": [HumanMessage(brief)]})
            return {"messages": ended["messages"][-1:]}

        return work

    chain = [job.roles[0]]
    while chain[-1].delegates:
        chain.append(job.role(chain[-1].delegates[0]))
    graph = StateGraph(MessagesState).add_sequence([(role.name, stage(role)) for role in chain])
    return graph.add_edge(START, chain[0].name).compile()


def handoff(job: Job, make_agent: MakeAgent) -> Any:
    graph = StateGraph(MessagesState)
    for role in job.roles:
        transfers = [_transfer_tool(job.role(name)) for name in role.delegates]
        graph.add_node(role.name, make_agent(job.as_role(role), transfers))
    return graph.add_edge(START, job.roles[0].name).compile()


def _transfer_tool(target: Role) -> BaseTool:
    @tool(f"transfer_to_{target.name}", description=target.description)
    def transfer(runtime: ToolRuntime) -> Command[Any]:
        # As the guide advises, the next agent gets the call and its receipt, and not this agent's other work.
        call = runtime.state["messages"][-1]
        receipt = ToolMessage(f"Transferred to {target.name}.", tool_call_id=runtime.tool_call_id)
        return Command(goto=target.name, graph=Command.PARENT, update={"messages": [call, receipt]})

    return transfer


def subagent(job: Job, make_agent: MakeAgent) -> Any:
    def agent_for(role: Role) -> Any:
        return make_agent(job.as_role(role), [as_tool(job.role(name)) for name in role.delegates])

    def as_tool(role: Role) -> BaseTool:
        agent = agent_for(role)

        @tool(role.name, description=role.description)
        async def delegate(task: str) -> str:
            ended = await agent.ainvoke({"messages": [HumanMessage(task)]})
            return str(ended["messages"][-1].text)

        return delegate

    return agent_for(job.roles[0])


TEAMS = {"pipeline": pipeline, "handoff": handoff, "subagent": subagent}
