"""Several roles: an AgentWorkflow, agents as tools, or a Workflow with a fixed order."""

from collections.abc import Callable

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.core.workflow import Event, StartEvent, StopEvent, Workflow, step

from arena_worker.errors import Unsupported
from arena_worker.job import Job, Role

MakeAgent = Callable[..., FunctionAgent]


def team(job: Job, make_agent: MakeAgent) -> Workflow:
    if job.may_pause and job.variant != "handoff":
        raise Unsupported(
            "a nested run has its own Context, so its wait does not pause the run that started it"
        )
    return {"handoff": _handoffs, "subagent": _subagents, "pipeline": _pipeline}[job.variant](job, make_agent)


def _handoffs(job: Job, make_agent: MakeAgent) -> Workflow:
    return AgentWorkflow(
        agents=[
            make_agent(
                job.as_role(role), name=role.name, description=role.description, can_handoff_to=role.delegates
            )
            for role in job.roles
        ],
        root_agent=job.roles[0].name,
    )


def _subagents(job: Job, make_agent: MakeAgent) -> Workflow:
    def agent_for(role: Role) -> FunctionAgent:
        return make_agent(job.as_role(role), [as_tool(job.role(name)) for name in role.delegates])

    def as_tool(role: Role) -> FunctionTool:
        agent = agent_for(role)

        async def delegate(task: str) -> str:
            return str(await agent.run(user_msg=task, max_iterations=job.max_calls))

        return FunctionTool.from_defaults(delegate, name=role.name, description=role.description)

    return agent_for(job.roles[0])


class Stage(Event):
    number: int
    brief: str


def _pipeline(job: Job, make_agent: MakeAgent) -> Workflow:
    chain = [job.roles[0]]
    while chain[-1].delegates:
        chain.append(job.role(chain[-1].delegates[0]))
    agents = [make_agent(job.as_role(role)) for role in chain]

    class Pipeline(Workflow):
        @step
        async def begin(self, event: StartEvent) -> Stage:
            return Stage(number=0, brief=event.user_msg)

        @step
        async def work(self, stage: Stage) -> Stage | StopEvent:
            output = await agents[stage.number].run(user_msg=stage.brief, max_iterations=job.max_calls)
            if stage.number + 1 == len(agents):
                return StopEvent(result=output)
            return Stage(number=stage.number + 1, brief=f"{job.input}\n\n{output}")

    return Pipeline(timeout=None)  # unlike an agent, a plain Workflow gives up after 45 s
