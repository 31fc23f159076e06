"""Function tools, annotated as LlamaIndex's guide has them."""

from functools import partial
from typing import Annotated, Any, get_args, get_origin

from llama_index.core.tools import FunctionTool

from arena_worker.frameworks.llamaindex.guard import guarded
from arena_worker.frameworks.llamaindex.pausing import with_approval
from arena_worker.intent import already_started, records_intent
from arena_worker.job import Job, ToolSpec
from arena_worker.tools import tool_function
from arena_worker.typed_tools import annotation, needs_alias, record_model


def function_tool(job: Job, spec: ToolSpec) -> FunctionTool:
    function = tool_function(job, spec, _described)
    # A signature cannot give it an alias, so a tool that needs one is given its schema.
    schema = record_model(spec.parameters) if needs_alias(spec) else None
    # Given no description, it sends the function's signature, which repeats the schema.
    description = spec.description if job.uses("short-descriptions") else None
    return FunctionTool.from_defaults(function, fn_schema=schema, description=description)


def with_checks(job: Job, spec: ToolSpec, tool: FunctionTool) -> FunctionTool:
    if spec.needs_approval and records_intent(job):
        tool = guarded(tool, partial(already_started, job, spec.name))
    if spec.denials:
        tool = guarded(tool, partial(job.denial, spec.name))
    return with_approval(tool) if spec.needs_approval else tool


def _described(name: str, schema: dict[str, Any], required: bool, own_name: str) -> Any:
    """`Annotated[type, "text"]`. The signature is sent to the model, where a `Field` would add its repr."""
    hint = annotation(name, schema, required)
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    return Annotated[hint, schema["description"]] if "description" in schema else hint
