from msgspec.structs import replace

from arena.frameworks import Declaration
from arena.records import FrameworkRecord, Score, Settings
from arena.report.headline import Headline
from arena.report.headline.tables import headline_tables
from arena.trials.plan import new_manifest


def test_a_row_counts_streamed_arenas_and_wrong_effects_but_no_other_profile():
    plain = Score(framework="f", arena="tool_use", item="a", repeat=0, outcome="passed", prompt_tokens=100)
    scores = [
        replace(plain, profile="hardened", outcome="raised"),
        plain,
        replace(plain, stream=True, prompt_tokens=900),
        replace(plain, arena="streaming", stream=True, outcome="silent"),
        replace(plain, arena="side_effects", outcome="silent", wrong_effect=True),
    ]
    declaration = Declaration(title="f", requirements=[])
    record = FrameworkRecord(
        reference="f", version="", lock_hash="", adapter_hash="", declaration=declaration
    )
    entries = list(dict.fromkeys(score.entry for score in scores))
    [table] = headline_tables(
        Headline(new_manifest(Settings(), entries, {"f": record}, [], len(scores)), scores)
    )
    assert [dict(zip(table.columns, row, strict=True)) for row in table.rows] == [
        {
            "framework": "f",
            "prompt tokens": "100",
            "passed": "1/3",
            "wrong effects": "1",
            "lost silently": "1",
            "raised": "0",
        }
    ]
