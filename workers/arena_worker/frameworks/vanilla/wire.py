"""What the three protocols share: one POST, the events of a stream, and the form of a reply."""

import json
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from http.client import HTTPResponse
from typing import Any

from arena_worker.job import Job, ReportedUsage

History = list[dict[str, Any]]
Tools = dict[str, Callable[..., str]]


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: str  # as the model wrote them: maybe not JSON


@dataclass(frozen=True)
class Reply:
    text: str
    calls: list[Call]
    turn: History  # the reply, as the next request must repeat it
    usage: ReportedUsage
    verbatim: History  # the turn as it came, with any reasoning
    is_cut: bool  # the token limit ended it
    refusal: str = ""
    flag: str | None = None  # how it ended, unless that was normal


class Pictured(str):
    """A tool's text, with the images that came with it, as MCP has them."""

    images: list[dict[str, str]]

    def __new__(cls, text: str, images: list[dict[str, str]]) -> "Pictured":
        result = super().__new__(cls, text)
        result.images = images
        return result


def data_url(image: dict[str, str]) -> str:
    return f"data:{image['mimeType']};base64,{image['data']}"


def flag(field: str, value: str | None, *normal: str) -> str | None:
    return f"{field}={value}" if value and value not in normal else None


def post(job: Job, path: str, body: dict[str, Any], headers: dict[str, str]) -> HTTPResponse:
    request = urllib.request.Request(
        f"{job.base_url}/{path}",
        json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode(),
        {"Content-Type": "application/json", **headers},
    )
    response: HTTPResponse = urllib.request.urlopen(request, timeout=job.timeout)
    return response


def bearer(job: Job) -> dict[str, str]:
    return {"Authorization": f"Bearer {job.api_key}"}


def events(lines: Iterable[bytes]) -> Iterator[str]:
    """The data of each whole server-sent event."""
    data: list[str] = []
    for line in (raw.decode().rstrip("\r\n") for raw in lines):
        if line.startswith("data:"):
            data.append(line.removeprefix("data:").removeprefix(" "))
        elif not line and data:
            yield "\n".join(data)
            data = []
