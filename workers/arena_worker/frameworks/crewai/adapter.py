from collections.abc import Sequence
from functools import partial

from crewai import Agent, Crew, CrewOutput, Task
from crewai.hooks.dispatch import InterceptionPoint, register_scoped, scoped_hooks
from crewai.mcp import MCPServerHTTP
from crewai.tools import BaseTool, tool
from crewai.tools.agent_tools.agent_tools import AgentTools

from arena_worker import conversations
from arena_worker.frameworks.crewai import hardened
from arena_worker.frameworks.crewai.endings import listening
from arena_worker.frameworks.crewai.guard import guard_hooks
from arena_worker.frameworks.crewai.models import model
from arena_worker.job import Answer, Job, ReportedUsage
from arena_worker.typed_tools import record_model, typed_functions


def build(job: Job) -> Crew | Agent:
    if job.conversation:
        return assistant(job)
    agents = team(job) if job.roles else [assistant(job)]
    task = Task(
        description=job.input,
        expected_output="The answer.",
        agent=agents[0],
        output_pydantic=record_model(job.output_schema) if job.output_schema else None,
    )
    return Crew(agents=[*agents], tasks=[task])


def run(crew: Crew | Agent, job: Job) -> Answer:
    with scoped_hooks(guard_hooks(job) if job.is_guarded else None), listening() as endings:
        if job.uses("no-restart"):
            register_scoped(InterceptionPoint.PRE_TOOL_CALL, hardened.forbid_restart)
        if job.uses("cut-reply"):
            register_scoped(InterceptionPoint.PRE_TOOL_CALL, partial(hardened.block_cut_call, endings))
        if isinstance(crew, Crew):
            output = crew.kickoff()
        else:  # an Agent holds one conversation
            output = conversations.agent_of(job, crew, assistant).handle_turn(job.input)
    if job.uses("cut-reply"):
        hardened.refuse_cut_answer(endings)
    if not isinstance(output, CrewOutput):
        return Answer(output, flag=endings.flag)
    usage = ReportedUsage(output.token_usage.prompt_tokens, output.token_usage.completion_tokens)
    text = output.pydantic.model_dump_json(exclude_unset=True) if output.pydantic else output.raw
    return Answer(text, usage, endings.flag)


def assistant(job: Job) -> Agent:
    """CrewAI requires a role, a goal and an expected output. They are as short as can be."""
    return one_agent(job, "Assistant", "Answer.")


def one_agent(job: Job, role: str, goal: str, coworkers: Sequence[Agent] = ()) -> Agent:
    functions = [] if job.over_mcp else typed_functions(job)
    tools: list[BaseTool] = [tool(function.__name__)(function) for function in functions]
    if coworkers:
        # allow_delegation=True adds these tools only to a task's own agent, so a delegate could not delegate.
        tools += AgentTools(coworkers).tools()
    agent = Agent(
        role=role,
        goal=goal,
        backstory=job.instructions,
        llm=model(job),
        tools=tools,
        mcps=[MCPServerHTTP(url=job.mcp_url)] if job.over_mcp and job.tools else None,
        conversational=job.conversation is not None,
    )
    if job.max_calls:
        agent.max_iter = job.max_calls - 1  # after its last step it makes one more call, to force an answer
    return agent


def team(job: Job) -> list[Agent]:
    agents: dict[str, Agent] = {}
    for role in reversed(job.roles):  # a role's delegates come after it
        coworkers = [agents[name] for name in role.delegates]
        agents[role.name] = one_agent(job.as_role(role), role.name, role.description, coworkers)
    return [agents[role.name] for role in job.roles]
