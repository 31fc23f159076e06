from typing import Any

import openai  # noqa: F401  # smolagents would import it during the first trial
from smolagents import MultiStepAgent, OpenAIModel, Tool, ToolCallingAgent

from arena_worker.errors import Unsupported
from arena_worker.job import Job, ToolSpec
from arena_worker.tools import tool_function


def build(job: Job, agent_class: type[MultiStepAgent] = ToolCallingAgent) -> MultiStepAgent:
    model = OpenAIModel(
        job.model,
        api_base=job.base_url,
        api_key=job.api_key,
        temperature=job.temperature,
        client_kwargs={"timeout": job.timeout},
    )
    return agent_class(
        tools=[as_tool(job, spec) for spec in job.tools],
        model=model,
        instructions=job.instructions,
        max_steps=job.max_calls - 1,  # after its last step it makes one more call, to force an answer
    )


def run(agent: MultiStepAgent, job: Job) -> object:
    return agent.run(job.input)


def as_tool(job: Job, spec: ToolSpec) -> Tool:
    """A subclass of Tool, since the @tool decorator reads a function's source."""
    if not spec.name.isidentifier():
        raise Unsupported(f"smolagents takes only Python names for tools, and {spec.name!r} is not one")
    function = tool_function(job, spec)
    required = spec.parameters.get("required", [])

    class DeclaredTool(Tool):  # type: ignore[no-untyped-call]
        name = spec.name
        description = spec.description
        inputs = {
            name: as_input(schema, name in required)
            for name, schema in spec.parameters.get("properties", {}).items()
        }
        output_type = "string"
        skip_forward_signature_validation = True

        def forward(self, *args: Any, **kwargs: Any) -> str:
            return function(*args, **kwargs)

    return DeclaredTool()  # type: ignore[no-untyped-call]


def as_input(schema: dict[str, Any], required: bool) -> dict[str, Any]:
    declared = schema | {"type": schema.get("type", "any"), "description": schema.get("description", "")}
    return declared if required else declared | {"nullable": True}
