"""The `tools` of an arena file."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, Self

import msgspec
from jsonschema.protocols import Validator
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from arena.arenas.format.base import JsonObject, OneOf, Part, Text, structure_as_json
from arena.arenas.format.json_schemas import check_schema, misfit, unless_stored, validator_of
from arena.arenas.format.mcp import McpResult
from arena.arenas.limits import LONGEST_RESULT
from arena.errors import suggestion
from arena_gateway.protocols.schemas import TOOL_NAME, has_type, subschemas
from arena_gateway.spec import McpFault, ToolResult
from arena_gateway.tools import BUILT_IN
from arena_worker.schemas import expanded


def _check_tool_name(name: str) -> str:
    if not TOOL_NAME.fullmatch(name) or len(name) > 64:
        raise ValueError("providers take only 1 to 64 letters, digits, _ and - in a tool's name")
    return name


def _check_parameters(schema: dict[str, Any]) -> dict[str, Any]:
    schema = check_schema(schema)
    if schema.get("type") != "object":
        raise ValueError("the parameters must have `type: object`")
    for part in subschemas(schema):
        if has_type(part, "array"):  # OpenAI rejects one without, and the framework would get the blame
            part.setdefault("items", {})
    properties = schema.get("properties", {})
    for name, parameter in properties.items():
        if not isinstance(parameter, dict):
            raise ValueError(f"the parameter {name!r} needs a schema, such as {{type: string}}")
    for name in schema.get("required", []):
        if name not in properties:
            raise ValueError(f"{name!r} is required, but is not a property. {suggestion(name, properties)}")
    return schema


class Outcome(OneOf):
    """What one run of a tool gives."""

    alternatives: ClassVar[tuple[str, ...]] = ("returns", "raises", "mcp")

    returns: Annotated[Text | None, BeforeValidator(structure_as_json)] = Field(None, alias="return")
    raises: Text | None = Field(None, alias="raise")
    mcp: McpResult | None = None
    fault: McpFault | None = None
    times: int = Field(default=1, ge=1, le=100_000)  # the text on so many lines, in which {n} counts from 1

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len(self.returns or self.raises or "") * self.times > LONGEST_RESULT:
            raise ValueError(f"a result may have up to {LONGEST_RESULT:,} characters")
        return self

    @cached_property  # every item that has the tool shares it
    def text(self) -> str:
        text = self.mcp.text if self.mcp else self.returns or self.raises or ""
        return (
            text if self.times == 1 else "\n".join(text.replace("{n}", str(n + 1)) for n in range(self.times))
        )


class Result(Outcome):
    alternatives = (*Outcome.alternatives, "sequence")

    when: JsonObject = {}
    sequence: list[Outcome] | None = Field(None, min_length=1)  # one for each run. The last one repeats

    @model_validator(mode="after")
    def _check_the_rest(self) -> Self:
        if self.sequence and (self.fault or self.times > 1):
            raise ValueError("put `fault` and `times` on a member of the `sequence`")
        try:
            msgspec.msgpack.encode(self.when)  # as it goes to the gateway
        except OverflowError:
            raise ValueError("a whole number in `when` must fit in 64 bits") from None
        return self

    @property
    def outcomes(self) -> list[Outcome]:
        return self.sequence or [self]

    def compile(self) -> list[ToolResult]:
        return [
            ToolResult(
                each.text,
                raises=each.raises is not None or bool(each.mcp and each.mcp.is_error),
                when=self.when,
                once=number < len(self.outcomes),
                mcp=each.mcp.model_dump_json(exclude_none=True) if each.mcp else None,
                fault=each.fault,
            )
            for number, each in enumerate(self.outcomes, 1)
        ]


class Denial(Part):
    when: JsonObject = {}
    reason: Text = Field(min_length=1)


class Tool(Part):
    name: Annotated[Text, AfterValidator(_check_tool_name)]
    description: Text = Field(min_length=1)
    parameters: Annotated[JsonObject, unless_stored(_check_parameters)] = {
        "type": "object",
        "properties": {},
    }
    results: list[Result] | None = Field(None, min_length=1)  # None for a built-in tool
    python: str | None = None  # FILE.py:FUNCTION, in place of results
    variables: list[Text] = []  # those of the environment that the function may read
    once: bool = False  # a second run with the same arguments repeats an effect
    needs_approval: bool = False
    deny: list[Denial] = []

    @model_validator(mode="before")
    @classmethod
    def _expand_built_in(cls, data: object) -> object:
        if not isinstance(data, str):
            return data
        if data not in BUILT_IN:
            raise ValueError(f"no built-in tool is named {data!r}. {suggestion(data, BUILT_IN)}")
        spec = BUILT_IN[data].spec
        return {"name": spec.name, "description": spec.description, "parameters": spec.parameters}

    @model_validator(mode="after")
    def _check_results(self) -> Self:
        if (self.results and self.python) or not (self.results or self.python or self.name in BUILT_IN):
            raise ValueError("a declared tool needs either `results` or `python`")
        for when in [result.when for result in self.results or []] + [rule.when for rule in self.deny]:
            if problem := self._problem_with_values(when):
                raise ValueError(f"a `when` can never match: {problem}")
        return self

    @cached_property
    def expanded_parameters(self) -> dict[str, Any]:
        return expanded(self.parameters)

    @property
    def properties(self) -> dict[str, dict[str, Any]]:
        return dict(self.expanded_parameters.get("properties", {}))

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for result in self.results or [] for outcome in result.outcomes]

    @property
    def required(self) -> list[str]:
        return list(self.parameters.get("required", []))

    def problem_with(self, arguments: dict[str, Any]) -> str | None:
        missing = [name for name in self.required if name not in arguments]
        return f"the argument {missing[0]!r} is missing" if missing else self._problem_with_values(arguments)

    def _problem_with_values(self, arguments: dict[str, Any]) -> str | None:
        for name, value in arguments.items():
            if name not in self._validators:
                return f"the argument {name!r} is not declared"
            if found := misfit(value, self._validators[name]):
                return f"the argument {name!r} does not fit its schema: {found[1]}"
        return None

    @cached_property
    def _validators(self) -> dict[str, Validator]:
        whole = validator_of(self.parameters)  # in which a $ref is looked up
        return {
            name: whole.evolve(schema=part) for name, part in self.parameters.get("properties", {}).items()
        }
