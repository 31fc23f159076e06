"""One agent, or a team of them."""

from typing import Any

from google.adk.agents import LlmAgent
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types

from arena_worker.frameworks.google_adk.models import model
from arena_worker.frameworks.google_adk.tools import function_tools, mcp_toolsets
from arena_worker.intent import already_started, records_intent
from arena_worker.job import Job, Role
from arena_worker.typed_tools import record_model

RECORD_KEY = "record"


def agent(job: Job, name: str = "assistant", **settings: Any) -> LlmAgent:
    def guard(tool: BaseTool, args: dict[str, Any], tool_context: ToolContext) -> dict[str, str] | None:
        reason = job.denial(tool.name, args)
        # The callback also runs before ADK asks for confirmation, and after a refusal.
        if not reason and tool_context.tool_confirmation and tool_context.tool_confirmation.confirmed:
            reason = already_started(job, tool.name, tool_context.function_call_id)
        return {"error": reason} if reason else None  # a value takes the place of the tool's run

    if job.output_schema:
        settings |= {"output_schema": record_model(job.output_schema), "output_key": RECORD_KEY}
    return LlmAgent(
        name=name,
        model=model(job),
        instruction=lambda _: job.instructions,  # in a plain string, {word} is a lookup in the session
        tools=[*(mcp_toolsets(job) if job.over_mcp else function_tools(job))],
        before_tool_callback=guard if job.is_guarded or records_intent(job) else None,
        generate_content_config=types.GenerateContentConfig(temperature=job.temperature),
        **settings,
    )


def team(job: Job, role: Role) -> LlmAgent:
    delegates = [team(job, job.role(name)) for name in role.delegates]
    if job.variant == "handoff":
        return agent(job.as_role(role), role.name, description=role.description, sub_agents=delegates)
    leader = agent(job.as_role(role), role.name, description=role.description)
    leader.tools.extend(AgentTool(delegate) for delegate in delegates)
    return leader
