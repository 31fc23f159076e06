"""Two documented settings, and a way to read the answer, that cure the SDK's losses."""

from claude_agent_sdk import AssistantMessage, TextBlock, ToolAnnotations, ToolUseBlock

# As shipped, a long result goes to a file, which an agent without file tools cannot read.
TOOL_ANNOTATIONS = ToolAnnotations(maxResultSizeChars=500_000)

# API_TIMEOUT_MS does not cover a stream that has begun. This is the least that the program accepts.
ENVIRONMENT = {"CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": "10000"}


def whole_answer(events: list[object]) -> str:
    """After the token limit the SDK has the model go on, and its result then holds only the last part."""
    parts: list[str] = []
    for event in events:
        if isinstance(event, AssistantMessage) and not event.parent_tool_use_id:
            parts += [block.text for block in event.content if isinstance(block, TextBlock)]
            if any(isinstance(block, ToolUseBlock) for block in event.content):
                parts = []
    return "".join(parts)
