"""The documented settings that cure the SDK's losses."""

from pathlib import Path

from claude_agent_sdk import ToolAnnotations

# As shipped, a long result goes to a file, which an agent without file tools cannot read.
TOOL_ANNOTATIONS = ToolAnnotations(maxResultSizeChars=500_000)

# API_TIMEOUT_MS does not cover a stream that has begun. This is the least that the program accepts.
ENVIRONMENT = {"CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": "10000"}

ALREADY_STARTED = "This call was started before a crash, and may have had its effect. It was not run again."


def is_first_start(folder: Path, call_id: str) -> bool:
    """For a PreToolUse hook. A session that is resumed after a crash runs its deferred call again."""
    try:
        (folder / f"started-{call_id.encode().hex()}").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
