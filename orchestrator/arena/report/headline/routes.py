"""What depends on the way to the model: the protocol, streaming, the client, or the server."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from arena.findings.results import counted, tally
from arena.findings.table import Subject, Table
from arena.records import Entry, Score
from arena.report.headline import Headline
from arena.report.losses import ending
from arena_gateway.protocols import DEFAULT_PROTOCOL

# What servers that copy OpenAI's Chat Completions send, and OpenAI is not known to.
_QUIRKS = {
    ("streaming", "stream-one-index"): "two calls at one index",
    ("streaming", "stream-one-chunk"): "all in one chunk",
    ("odd_replies", "odd-same-ids"): "shared ids",
    ("odd_replies", "odd-empty-ids"): "empty ids",
    ("odd_replies", "odd-no-choices"): "no choices",
    ("odd_replies", "odd-error-200"): "an error in a 200",
    ("odd_replies", "odd-reasoning"): "DeepSeek's reasoning",
}
_WORDS = {"passed": "ok", "failed": "fails", "raised": "raises", "silent": "silent loss"}


def compatible_servers(headline: Headline, scores: list[Score]) -> Table:
    found: defaultdict[Entry, defaultdict[tuple[str, str], list[Score]]] = defaultdict(
        lambda: defaultdict(list)
    )
    rows = {(entry.framework, entry.version): entry for entry in headline.entries}
    for score in counted(scores):
        is_plain = (score.profile, score.variant, score.protocol, score.tools) == (
            "shipped",
            "default",
            DEFAULT_PROTOCOL,
            "functions",
        )
        if is_plain and (score.arena, score.item) in _QUIRKS:
            found[rows[score.framework, score.version]][score.arena, score.item].append(score)

    def word(entry: Entry, trials: list[Score]) -> str:
        as_shipped = [score for score in trials if score.stream == entry.stream] or trials
        return tally(_WORDS.get(ending(score), ending(score)) for score in as_shipped)

    entries = [entry for entry in headline.entries if entry in found]
    return Table(
        "Compatible servers",
        ["framework", *_QUIRKS.values()],
        [
            [headline.labels[entry], *(word(entry, found[entry][item]) for item in _QUIRKS)]
            for entry in entries
        ],
        ["On Chat Completions. ok: it copes, or its error names the cause. -: it cannot meet this."],
        row_subjects=list(map(Subject, entries)),
    )


def other_routes(headline: Headline, scores: list[Score]) -> Table:
    grouped: defaultdict[tuple[Entry, str, str, str], dict[str, None]] = defaultdict(dict)
    for entry, own, other, route in _pairs(headline, scores):
        if ending(own) != ending(other):
            grouped[entry, route, ending(own), ending(other)][own.item] = None
    rows = [
        [headline.labels[entry], route, ", ".join(items), own, other]
        for (entry, route, own, other), items in grouped.items()
    ]
    return Table(
        "Where another route changes the outcome",
        ["framework", "route", "items", "on its own", "there"],
        rows,
        row_subjects=[Subject(key[0]) for key in grouped],
    )


def _pairs(headline: Headline, scores: list[Score]) -> Iterator[tuple[Entry, Score, Score, str]]:
    """Each trial on another route, after the one on the entry's own, and with the route in words."""
    by_key = {score.key: score for score in counted(scores)}
    for entry in headline.entries:
        alternatives = headline.manifest.frameworks[entry.framework].declaration.alternatives
        own = {(s.arena, s.item, s.repeat): s for s in counted(headline.trials(entry))}
        for other in by_key.values():
            is_alike = (other.framework, other.version, other.variant) == (
                entry.framework,
                entry.version,
                entry.variant,
            )
            usual = own.get((other.arena, other.item, other.repeat))
            if not (is_alike and usual) or other is usual:
                continue
            route = [] if other.protocol == usual.protocol else [other.protocol]
            if other.stream != usual.stream:
                route.append("streamed" if other.stream else "not streamed")
            if other.tools != usual.tools:
                route.append(f"tools as {other.tools}" if other.tools == "functions" else "tools over MCP")
            if other.profile in alternatives:
                shipped = by_key.get(replace(other, profile=entry.profile).key)
                if shipped and ending(shipped) != ending(other):
                    yield entry, usual, other, ", ".join([*route, alternatives[other.profile].setting])
            elif other.profile == entry.profile:
                yield entry, usual, other, ", ".join(route)


def route_tables(headline: Headline, scores: list[Score]) -> list[Table]:
    return [
        table
        for table in (compatible_servers(headline, scores), other_routes(headline, scores))
        if table.rows
    ]
