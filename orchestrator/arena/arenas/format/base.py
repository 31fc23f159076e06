"""What every part of the arena format builds on."""

import json
import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from arena.arenas.yaml_source import SpelledFloat


def _as_text(value: object) -> object:
    if isinstance(value, SpelledFloat):
        return value.spelling
    return json.dumps(value) if isinstance(value, int | float) else value


def as_plain_json(value: object) -> Any:
    return json.loads(json.dumps(value))


def _check_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.:-]{0,127}", name):
        raise ValueError("use up to 128 letters, digits and _ . : -")
    return name


def structure_as_json(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value


def as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Text = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]
Name = Annotated[Text, AfterValidator(_check_name)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(as_plain_json)]


class UnknownKey(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(f"unknown key {key!r}")
        self.key = key
        self.known = known


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, serialize_by_alias=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: object) -> object:
        if isinstance(data, dict):
            known = [field.alias or name for name, field in cls.__pydantic_fields__.items()]
            for key in data:
                if key not in known:
                    raise UnknownKey(key, known)
        return data


class OneOf(Part):
    """A part that takes exactly one of several keys."""

    alternatives: ClassVar[tuple[str, ...]] = ()  # empty: all of its fields

    @model_validator(mode="after")
    def _require_exactly_one(self) -> Self:
        fields = type(self).__pydantic_fields__
        names = self.alternatives or tuple(fields)
        if sum(getattr(self, name) is not None for name in names) != 1:
            raise ValueError(
                f"give exactly one of: {', '.join(fields[name].alias or name for name in names)}"
            )
        return self
