"""What a trial's requests said, less all that differs between two runs of the same code."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from arena.records import TrialKey
from arena.report.account import KINDS, as_text, news_in
from arena.scoring.transcript import read_requests
from arena.store import Store
from arena_gateway.conversation import Prompt
from arena_gateway.matching import without_volatile

_NOT_SETTINGS = {"messages", "input", "system", "instructions", "tools", "previous_response_id"}


def outline(store: Store, trial: TrialKey) -> Iterator[str]:
    exchanges = store.evidence(trial)[0].exchanges
    volatile = store.manifest.frameworks[trial.framework].declaration.volatile
    exchanges = [replace(each, request=without_volatile(each.request, volatile)) for each in exchanges]
    previous: Prompt | None = None
    previous_settings = ""
    for number, request in enumerate(read_requests(exchanges), 1):
        exchange, prompt = request.exchange, request.prompt
        yield f"Request {number}{KINDS[exchange.kind]}"
        if prompt is None:
            yield as_text(exchange.request)
            continue
        if (settings := _settings(exchange.request)) != previous_settings:
            yield settings
        prompt = replace(prompt, messages=[replace(message, call_id=None) for message in prompt.messages])
        yield from (
            f"{heading}: {body}" if body else heading for _, heading, body in news_in(prompt, previous)
        )
        previous, previous_settings = prompt, settings


def _settings(request: bytes) -> str:
    fields = msgspec.json.decode(request, type=dict[str, msgspec.Raw])
    return "\n".join(
        f"{name} = {msgspec.json.format(value, indent=0).decode(errors='replace')}"
        for name, value in sorted(fields.items())
        if name not in _NOT_SETTINGS
    )
