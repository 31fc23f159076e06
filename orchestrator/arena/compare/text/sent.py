"""What each request told the model, read from an outline, which is all that a baseline keeps of it."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, cast

import msgspec

from arena.compare.text.words import VOLATILE
from arena_gateway.conversation import Call, Reply, Role, compact_json
from arena_gateway.cpu_limit import bounded

Source = Role | Literal["definition"]  # of a tool, or of the answer's format

# The forms of an outline's texts. Stored baselines hold them, so they do not change.
_REQUEST = re.compile(r"Request \d+")
_REPEATED = re.compile(r"\((\d+) of its messages are as before\)")
_MESSAGE = re.compile(r"(system|user|assistant|tool)(?:: |$)")
_SETTING = re.compile(r"^(\S+) = (.*)", re.MULTILINE)
_TOOL = re.compile(r'(.*?) (\{(?:"[^\n]*)?\})(?:\n(?=\S+: )|\Z)', re.DOTALL)
_CALL = re.compile(r"^calls (\S*?)\(", re.MULTILINE)

_SETTINGS_WITH_SCHEMAS = ("functions", "response_format", "text", "output_config", "output_format")
_LISTED = ("description", "enum", "const", "examples")
_LIMITS = re.compile(r"default|pattern|multipleOf|(exclusiveM|m)(in|ax)(imum|Length|Items)")


class Piece(NamedTuple):
    """A message or a definition."""

    source: Source
    text: str
    calls: tuple[str, ...] = ()  # the names of the tools that it calls


Request = tuple[Piece, ...]


def read_outline(outline: Iterable[str], volatile: Sequence[str] = ()) -> list[Request]:
    """Each request in full. `volatile` has the patterns that the outline does not mask already."""
    requests: list[Request] = []
    tools: list[Piece] = []
    formats: list[Piece] = []
    messages: list[Piece] = []
    earlier: list[Piece] = []
    for text in outline:
        if _REQUEST.match(text):
            requests[-1:] = [(*tools, *formats, *messages), ()] if requests else [()]
            earlier, messages = messages or earlier, []
        elif repeated := _REPEATED.fullmatch(text):
            messages = earlier[: int(repeated[1])]
        elif speaker := _MESSAGE.match(text):
            messages.append(_message(cast(Role, speaker[1]), _masked(text[speaker.end() :], volatile)))
        elif text.startswith("tools: "):
            tools = [Piece("definition", _masked(each, volatile)) for each in _tools(text)]
        elif _SETTING.match(text):
            formats = [Piece("definition", _masked(each, volatile)) for each in _formats(text)]
        else:  # a body that no protocol could read
            messages = [Piece("user", _masked(text, volatile))]
    requests[-1:] = [(*tools, *formats, *messages)] if requests else []
    return requests


def repeated_replies(outline: Iterable[str]) -> Iterator[Reply]:
    """The model's turns, as later requests gave them back."""
    for text in outline:
        if (speaker := _MESSAGE.match(text)) and speaker[1] == "assistant":
            said, *parts = _CALL.split(text[speaker.end() :])
            calls = zip(parts[::2], parts[1::2], strict=True)
            yield Reply(said, [Call(name, rest.rstrip().removesuffix(")")) for name, rest in calls])


def _masked(text: str, patterns: Sequence[str]) -> str:
    for pattern in patterns:
        with bounded(f"the volatile pattern {pattern!r}"):
            text = re.sub(pattern, VOLATILE, text)
    return text


def _message(role: Role, text: str) -> Piece:
    if role != "assistant":
        return Piece(role, text)
    return Piece(role, _CALL.sub(r"\1\n", text), tuple(_CALL.findall(text)))


@lru_cache(maxsize=64)
def _tools(text: str) -> list[str]:
    tools, position = [], len("tools: ")
    while tool := _TOOL.match(text, position):
        tools.append(f"{tool[1].replace(': ', chr(10), 1)}\n{_schema_text(tool[2])}")
        position = tool.end()
    return tools


def _formats(settings: str) -> list[str]:
    return [
        _schema_text(value) for name, value in _SETTING.findall(settings) if name in _SETTINGS_WITH_SCHEMAS
    ]


def _schema_text(schema: str) -> str:
    """A definition that is written out twice says no more than one that is referred to twice."""
    with contextlib.suppress(msgspec.DecodeError, RecursionError):
        return "\n".join(text for _, text in dict.fromkeys(_statements(msgspec.json.decode(schema), "")))
    return schema


def _statements(schema: object, owner: str) -> Iterator[tuple[str, str]]:
    """The names, descriptions, values and limits in a schema, each with its property. The rest is form."""
    if isinstance(schema, list):
        for member in schema:
            yield from _statements(member, owner)
    if not isinstance(schema, dict):
        return
    if "parameters" in schema and isinstance(name := schema.get("name"), str):  # one of Chat's `functions`
        yield (owner := name), name
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs", "definitions") and isinstance(value, dict):
            for name, member in value.items():
                if keyword == "properties":
                    yield name, name
                yield from _statements(member, name)
        elif keyword in _LISTED:
            for each in value if isinstance(value, list) else [value]:
                if each is not None:
                    yield owner, each if isinstance(each, str) else compact_json(each)
        elif _LIMITS.fullmatch(keyword) and value is not None:
            yield owner, f'"{keyword}": {compact_json(value)}'
        else:
            yield from _statements(value, owner)
