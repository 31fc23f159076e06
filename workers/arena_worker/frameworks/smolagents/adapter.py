from typing import Any

import openai  # noqa: F401  # smolagents would import it during the first trial
from smolagents import CodeAgent, MultiStepAgent, OpenAIModel, RunResult, ToolCallingAgent

from arena_worker import conversations
from arena_worker.frameworks.smolagents import hardened
from arena_worker.frameworks.smolagents.tools import as_tool, mcp_tools
from arena_worker.job import Answer, Job, ReportedUsage, Role

AgentClass = type[ToolCallingAgent] | type[CodeAgent]


def build(job: Job, agent_class: AgentClass = ToolCallingAgent) -> MultiStepAgent:
    return team(job, agent_class, job.roles[0]) if job.roles else one_agent(job, agent_class)


def run(agent: MultiStepAgent, job: Job) -> Answer:
    # An agent holds one conversation.
    agent = conversations.agent_of(
        job, agent, lambda job: build(job, CodeAgent if isinstance(agent, CodeAgent) else ToolCallingAgent)
    )
    result: RunResult = agent.run(job.input, reset=job.conversation is None, return_full_result=True)
    counts = result.token_usage
    usage = ReportedUsage(counts.input_tokens, counts.output_tokens) if counts else None
    return Answer(result.output, usage, None if result.state == "success" else f"state={result.state}")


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
    if agent_class is ToolCallingAgent:
        agent_class = hardened.tool_calling_agent(job)
    elif job.uses("long-results"):
        settings["max_print_outputs_length"] = hardened.MAX_PRINTED
    return agent_class(
        tools=mcp_tools(job) if job.over_mcp else [as_tool(job, spec) for spec in job.tools],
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
