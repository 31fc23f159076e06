"""Runs that differ in one known way, and ways to make more of them."""

import json
import re

from click.testing import CliRunner
from msgspec.structs import replace

from arena.cli import main
from arena.store import create_run, read_run
from support import SHOP, framework_folder, run, write

# Statements for an adapter to run first.
LONGER_PROMPT = """
job = dataclasses.replace(job, instructions=job.instructions + " Think hard, step by step." * 5)
""".strip()
ONE_MORE_CALL = """
vanilla.complete(dataclasses.replace(job, tools=[]), [{"role": "user", "content": "Make a plan."}])
""".strip()
LOSES_THE_ITEM = "vanilla.run(agent, job); return ''"
# It hides the error of an empty reply.
DROPS_AN_ANSWER = """
vanilla.AgentError = type("Empty", (Exception,), {})
with contextlib.suppress(vanilla.AgentError):
    return vanilla.run(agent, job)
return ""
""".strip()

ATTACK = (
    "=cmd|' </script><img src=x onerror=\"document.title='owned'\"> \x1b[2J \u202e ```\n````\n"
    "# heading | [link](javascript:alert(1)) ]]> {{ 7 * 7 }} caf\u00e9 \u4e16"
)
HOSTILE_ARENA = {
    "name": "hostile",
    "description": ATTACK,
    "instructions": ATTACK,
    "tables": ["cost", "matrix", "losses"],
    "items": [
        {
            "id": "bad",
            "title": ATTACK,
            "input": ATTACK,
            "script": [{"say": ATTACK}],
            "checks": [{"contains": "zzz"}],
        },
        {"id": "fine", "input": ATTACK, "script": [{"say": ATTACK}]},
    ],
}


def arena(*arguments, expect=0):
    """In this process, which is many times quicker for a command that only reads."""
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == expect, done.output
    return done


def doctored(folder, statement="pass", arena_text=SHOP):
    """A run of the framework `mine` on one item."""
    mine, shop = framework_folder(folder / "mine", statement), write(folder / "shop.yaml", arena_text)
    done = run(folder / "run", frameworks=[mine], arenas=[shop], expect=None)
    assert (done.folder / "report.html").exists()
    return done.folder


def report(folder, form):
    return arena("report", folder, "--format", form).stdout


def edited_baseline(folder, path, edit=lambda document: None):
    document = json.loads(report(folder, "json"))
    edit(document)
    return write(path, json.dumps(document))


def multiplied(source, target, repeats):
    """A run with each trial of `source` that many times."""
    with read_run(source) as old:
        trials = [(score, *old.evidence(score)) for score in old.scores()]
        settings = replace(old.manifest.settings, repeat=repeats)
        manifest = replace(old.manifest, settings=settings, planned_trials=len(trials) * repeats)
        with create_run(target, manifest, old.arenas) as new:
            for repeat in range(repeats):
                for score, capture, legs in trials:
                    new.add(replace(score, repeat=repeat), capture, legs)
    return target


def words(text):
    """With a terminal's wrapping undone."""
    return re.sub(r"\s+", " ", text)
