"""What one client's traffic shows of its agent. All of it is read from the wire."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from arena.findings.results import ArenaResults, dollars
from arena.findings.table import Table
from arena.scoring import prefixes
from arena.transcript import Transcript
from arena.transcript.requests import Request
from arena.util.text import excerpt, one_line
from arena_gateway.billing import tokens
from arena_gateway.billing.prices import cost_of
from arena_gateway.conversation import ApiError, Prompt, Usage
from arena_gateway.protocols import PROTOCOLS

_SHORTEST_REPEAT = 40  # characters
_MOST_REMARKS = 20


def wire_tables(results: ArenaResults) -> list[Table]:
    transcript = results.transcript
    requests = transcript.requests
    calls = Counter(
        call.name for each in requests if each.exchange.reply for call in each.exchange.reply.calls
    )
    remarks = Counter(_remarks(transcript))
    rows = [[kind, one_line(what), str(count)] for (kind, what), count in remarks.most_common(_MOST_REMARKS)]
    more = [f"And {len(remarks) - _MOST_REMARKS} more."] if len(remarks) > _MOST_REMARKS else []
    return [
        _sources(requests),
        Table(
            "Tool calls, as read from the wire",
            ["tool", "calls"],
            [[name, str(count)] for name, count in calls.most_common()],
            ["These are the calls that the model made. The gateway cannot see whether they ran."],
        ),
        Table(
            "Worth a look",
            ["kind", "what", "times"],
            rows or [["-", "no retry, repeat, broken prefix or invalid history", "0"]],
            more,
        ),
    ]


def _sources(requests: list[Request]) -> Table:
    counts: Counter[str] = Counter()
    costs: defaultdict[str, list[float | None]] = defaultdict(list)
    for request in requests:
        prompt, usage, cost = request.prompt, request.exchange.usage, request.exchange.cost
        if not (prompt and usage):
            continue
        scale = usage.prompt / tokens.prompt_tokens(prompt)
        parts = {
            "system prompt": round(tokens.text_tokens(prompt, prompt.text_of("system")) * scale),
            "tools": round(tokens.tools_tokens(prompt) * scale),
        }
        parts["history"] = usage.prompt - sum(parts.values())
        counts.update(parts | {"completion": usage.completion})
        output = None if cost is None else cost_of(Usage(0, usage.completion), prompt.model)
        costs["completion"].append(output)
        for name, part in parts.items():
            costs[name].append(
                None if cost is None or output is None else (cost - output) * part / max(1, usage.prompt)
            )
    rows = [[name, f"{count:,}", dollars(costs[name])] for name, count in counts.items()]
    return Table(
        "Tokens and cost by source",
        ["source", "tokens", "cost"],
        rows,
        ["The split of the prompt is an estimate."],
    )


def _remarks(transcript: Transcript) -> Iterator[tuple[str, str]]:
    last_status: dict[bytes, str] = {}
    for request in transcript.requests:
        exchange, prompt = request.exchange, request.prompt
        if (before := last_status.get(exchange.request)) is not None:
            yield (
                ("retry", f"after {before}")
                if before
                else ("sent twice", "a whole request that had been answered")
            )
        last_status[exchange.request] = (
            "" if exchange.answered else exchange.error or f"status {exchange.status}"
        )
        try:
            protocol = PROTOCOLS[exchange.protocol]
            protocol.validate(prompt or protocol.parse(exchange.request))
        except ApiError as refusal:
            yield "a provider would reject", refusal.message
        if prompt and exchange.answered:
            yield from (("sent twice", what) for what in _repeats(prompt))
    for conversation in transcript.conversations:
        for _, part in prefixes.breaks(conversation.requests):
            yield "breaks the cache prefix", f"a request changes {part}"


def _repeats(prompt: Prompt) -> Iterator[str]:
    texts = Counter(message.text for message in prompt.messages if len(message.text) >= _SHORTEST_REPEAT)
    yield from (f"{excerpt(text)}, in one request" for text, count in texts.items() if count > 1)
    system = prompt.text_of("system")
    for tool in prompt.tools:
        if len(tool.description.split()) > 2 and tool.description in system:
            yield f"the description of {tool.name}, in the tools and in the system prompt"
