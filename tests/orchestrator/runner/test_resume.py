"""A resume refuses to mix trials that were made in different ways."""

import pytest
from support import arena, framework_folder, run, write

from arena.frameworks import load_framework

OWN = """
    name: own
    instructions: Use the tools.
    tools: [{python: tools.py:price}]
    items: [{id: one, input: "How much?", script: [{call: {tool: price}}, {say: Five.}]}]
    """


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("mine/agent.js", "adapter of mine"),
        ("mine/prompts/a.txt", "adapter of mine"),
        ("tools.py", "tools.py"),
        ("rates.py", "tools.py"),
    ],
)
def test_any_file_that_shapes_a_result_is_checked(tmp_path, file, cause):
    write(
        tmp_path / "tools.py",
        'import rates\ndef price() -> int:\n    """The price."""\n    return rates.FIVE\n',
    )
    write(tmp_path / "rates.py", "FIVE = 5\n")
    changed = write(tmp_path / file, "\n") if "/" in file else tmp_path / file
    folder = tmp_path / "mine" / "run"  # a run inside an adapter's folder is no change to the adapter
    run(folder, frameworks=[framework_folder(tmp_path / "mine")], arenas=[write(tmp_path / "own.yaml", OWN)])
    arena("run", "--resume", folder)
    changed.write_text(changed.read_text() + "# edited\n")
    assert f"{cause} has changed" in arena("run", "--resume", folder, expect=2).stderr


def test_an_adapters_hash_covers_what_it_borrows(tmp_path, monkeypatch):
    lender = write(tmp_path / "built_in" / "vanilla" / "adapter.py", "A = 1")
    monkeypatch.setattr("arena_worker.container.fingerprint.FRAMEWORKS", lender.parent.parent)
    before = load_framework(str(framework_folder(tmp_path / "mine"))).adapter_hash
    lender.write_text("A = 2")
    assert load_framework(str(tmp_path / "mine")).adapter_hash != before
