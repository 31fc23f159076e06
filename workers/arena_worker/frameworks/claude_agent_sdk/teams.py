"""Sub-agents, which the model calls through the built-in Agent tool."""

from dataclasses import replace

from claude_agent_sdk import AgentDefinition, ClaudeAgentOptions

from arena_worker.frameworks.claude_agent_sdk.mcp_tools import PREFIX
from arena_worker.job import Job


def with_subagents(options: ClaudeAgentOptions, job: Job) -> ClaudeAgentOptions:
    first, *others = job.roles
    agents = {
        role.name: AgentDefinition(
            description=role.description,
            prompt=role.instructions,
            tools=[PREFIX + name for name in role.tools] + (["Agent"] if role.delegates else []),
            maxTurns=job.max_calls,
        )
        for role in others
    }
    return replace(
        options,
        system_prompt=first.instructions,
        agents=agents,
        tools=["Agent"] if first.delegates else [],
        allowed_tools=[*options.allowed_tools, "Agent"],
    )
