"""Migrates what format 1 stored, record by record as it is read. Its files are never written."""

from msgspec.structs import replace

from arena.records import FORMAT_VERSION, Manifest, Score, TrialKey
from arena.store.contents import Store
from arena_gateway.capture import Exchange

_KEY_COLUMNS = ("framework", "version", "variant", "profile", "protocol", "stream", "arena", "item", "repeat")
_PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
# Those of claude_agent_sdk that were written for a request's raw JSON. Patterns now apply to decoded text.
_VOLATILE = {
    r'OS Version: [^\\"]+': "OS Version: .+",
    'x-anthropic-billing-header: [^"]+': "x-anthropic-billing-header: .+",
    r'(?<=_id\\":\\")[0-9a-f-]{36,64}': '(?<=_id":")[0-9a-f-]{36,64}',
}


class Format1Store(Store):
    def _migrate_score(self, score: Score) -> Score:
        return migrate_score(score)

    def _migrate_exchange(self, exchange: Exchange) -> Exchange:
        return replace(exchange, path=exchange.path or _PATHS.get(exchange.protocol, ""))

    def _row_of(self, key: TrialKey) -> tuple[str, list[object]]:
        condition = " AND ".join(f"{column} = ?" for column in _KEY_COLUMNS)
        return condition, [getattr(key, column) for column in _KEY_COLUMNS]


def migrate_manifest(manifest: Manifest) -> Manifest:
    frameworks = {}
    for name, record in manifest.frameworks.items():
        volatile = [_VOLATILE.get(pattern, pattern) for pattern in record.declaration.volatile]
        frameworks[name] = replace(record, declaration=replace(record.declaration, volatile=volatile))
    kind = "traffic" if manifest.settings.runtime == "none" else "trials"
    return replace(manifest, format_version=FORMAT_VERSION, kind=kind, frameworks=frameworks)


def migrate_score(score: Score) -> Score:
    is_accepted = any(note.startswith("accepted") for note in score.notes)
    return replace(score, accepted_faulty_call=True) if is_accepted else score
