from typing import Any

import openai  # noqa: F401  # smolagents would import it during the first trial
from smolagents import CodeAgent, MultiStepAgent, OpenAIModel, RunResult, ToolCallingAgent

from arena_worker.frameworks.smolagents import hardened
from arena_worker.frameworks.smolagents.tools import as_tool
from arena_worker.job import Answer, Job, ReportedUsage, Role

AgentClass = type[ToolCallingAgent] | type[CodeAgent]


def build(job: Job, agent_class: AgentClass = ToolCallingAgent) -> MultiStepAgent:
    return team(job, agent_class, job.roles[0]) if job.roles else one_agent(job, agent_class)


def run(agent: MultiStepAgent, job: Job) -> Answer:
    result: RunResult = agent.run(job.input, return_full_result=True)
    usage = result.token_usage
    return Answer(result.output, ReportedUsage(usage.input_tokens, usage.output_tokens) if usage else None)


def one_agent(job: Job, agent_class: AgentClass, **settings: Any) -> MultiStepAgent:
    model = OpenAIModel(
        job.model,
        api_base=job.base_url,
        api_key=job.api_key,
        temperature=job.temperature,
        client_kwargs={"timeout": job.timeout},
    )
    if job.max_calls:
        # After its last step it makes one more call, to force an answer.
        settings["max_steps"] = job.max_calls - 1
    if job.hardened:
        settings |= hardened.CODE_AGENT if agent_class is CodeAgent else hardened.TOOL_CALLING_AGENT
    return agent_class(
        tools=[as_tool(job, spec) for spec in job.tools],
        model=model,
        instructions=job.instructions,
        stream_outputs=job.stream,
        **settings,
    )


def team(job: Job, agent_class: AgentClass, role: Role) -> MultiStepAgent:
    return one_agent(
        job.as_role(role),
        agent_class,
        name=role.name,
        description=role.description,
        managed_agents=[team(job, agent_class, job.role(name)) for name in role.delegates],
    )
