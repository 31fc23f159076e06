"""One PreToolUse hook both guards and pauses. On resuming, it is asked again about the deferred call."""

from claude_agent_sdk import HookContext, HookInput, HookJSONOutput, HookMatcher
from claude_agent_sdk.types import HookEvent

from arena_worker.frameworks.claude_agent_sdk.mcp_tools import PREFIX
from arena_worker.intent import already_started
from arena_worker.job import Job


def hooks(job: Job) -> dict[HookEvent, list[HookMatcher]] | None:
    needs_approval = {spec.name for spec in job.tools if spec.needs_approval}

    async def before_tool(call: HookInput, call_id: str | None, _: HookContext) -> HookJSONOutput:
        assert call["hook_event_name"] == "PreToolUse"
        name = call["tool_name"].removeprefix(PREFIX)
        if reason := job.denial(name, call["tool_input"]):
            return deny(reason)
        if name not in needs_approval:
            return {}
        if job.resume and call_id in job.resume.approved:
            if not job.resume.approved[call_id]:
                return deny(job.resume.reason)
            if reason := already_started(job, name, call_id):
                return deny(reason)
            return {}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "defer"}}

    return {"PreToolUse": [HookMatcher(hooks=[before_tool])]} if job.may_pause or job.is_guarded else None


def deny(reason: str) -> HookJSONOutput:
    return {
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }
    }
