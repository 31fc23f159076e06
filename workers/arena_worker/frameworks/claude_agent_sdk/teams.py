"""Sub-agents, which the model calls through the built-in Agent tool."""

from dataclasses import replace

from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions

from arena_worker.errors import Unsupported
from arena_worker.frameworks.claude_agent_sdk.mcp_tools import PREFIX
from arena_worker.job import Job, Role

DEEPEST = 3  # at this depth a sub-agent is no longer given the Agent tool


def with_subagents(options: ClaudeAgentOptions, job: Job) -> ClaudeAgentOptions:
    first, *others = job.roles
    if depth_below(first, job) > DEEPEST:
        raise Unsupported(
            f"as shipped, sub-agents nest at most {DEEPEST} deep (CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH)"
        )
    # The main agent is offered every tool of the server, unless it too runs from a definition.
    has_every_tool = len(first.tools) == len(job.tools)
    agents = {
        role.name: AgentDefinition(
            description=role.description,
            prompt=role.instructions,
            tools=[PREFIX + name for name in role.tools] + (["Agent"] if role.delegates else []),
            maxTurns=job.max_calls,
        )
        for role in (others if has_every_tool else job.roles)
    }
    return replace(
        options,
        system_prompt=first.instructions,
        agents=agents,
        extra_args={} if has_every_tool else {"agent": first.name},
        tools=["Agent"] if first.delegates else [],
        allowed_tools=[*options.allowed_tools, "Agent"],
    )


def depth_below(role: Role, job: Job) -> int:
    return max((1 + depth_below(job.role(name), job) for name in role.delegates), default=0)
