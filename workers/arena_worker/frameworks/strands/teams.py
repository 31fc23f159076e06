"""Several roles: a graph, a swarm, or agents as tools. Only the outermost may have a session."""

from collections.abc import Callable
from typing import Any

from strands import Agent
from strands.agent import AgentResult
from strands.multiagent import GraphBuilder, GraphResult, Status, Swarm, SwarmResult
from strands.multiagent.graph import Graph

from arena_worker.frameworks.strands.pausing import session
from arena_worker.job import Job, Role

MakeAgent = Callable[..., Agent]


def team(job: Job, make_agent: MakeAgent) -> Agent | Graph | Swarm:
    def agent_for(role: Role, **settings: Any) -> Agent:
        names = role.delegates if job.variant == "subagent" else []
        delegates = [agent_for(job.role(name)).as_tool() for name in names]
        return make_agent(
            job.as_role(role), delegates, name=role.name, description=role.description, **settings
        )

    if job.variant == "pipeline":
        return _pipeline(job, agent_for)
    if job.variant == "handoff":
        return Swarm([agent_for(role) for role in job.roles], session_manager=session(job))
    return agent_for(job.roles[0], session_manager=session(job))


def _pipeline(job: Job, agent_for: Callable[[Role], Agent]) -> Graph:
    builder, role = GraphBuilder(), job.roles[0]
    builder.add_node(agent_for(role), role.name)
    while role.delegates:
        previous, role = role, job.role(role.delegates[0])
        builder.add_node(agent_for(role), role.name)
        builder.add_edge(previous.name, role.name)
    if manager := session(job):
        builder.set_session_manager(manager)
    return builder.build()


def flag(result: GraphResult | SwarmResult) -> str | None:
    """A team may report a failure by its status alone, and keep the error as a node's result."""
    errors = [node.result for node in result.results.values() if isinstance(node.result, Exception)]
    if result.status == Status.COMPLETED and not errors:
        return None
    return ": ".join(
        [f"status={result.status.value}", *(f"{type(each).__name__}: {each}" for each in errors)]
    )


def last_result(result: GraphResult | SwarmResult) -> AgentResult:
    nodes = result.execution_order if isinstance(result, GraphResult) else result.node_history
    return result.results[nodes[-1].node_id].get_agent_results()[-1]
