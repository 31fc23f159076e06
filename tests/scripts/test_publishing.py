import copy
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from scripts.publish.docs import PICTURE, generated_files
from scripts.publish.reference import differences, reference_summary, without_this_machine, write_reference
from support import ROOT, write
from support.reports import LONGER_PROMPT, doctored

from arena.errors import InputError
from arena.findings.table import Subject, Table
from arena.records import Entry
from arena.report.summary import Summary, read_summary
from arena.store import create_run, read_run


@pytest.fixture(scope="module")
def summary(pair):
    return reference_summary(pair.folder)


def fill(summary, root, text):
    page = write(root / "README.md", text)
    files, problems = generated_files(summary, root)
    return files[page], problems


def test_a_table_replaces_what_stood_between_its_markers(summary, tmp_path):
    example = "```\n<!-- table: An example -->\n```\n"
    text, _ = fill(
        summary, tmp_path, f"{example}<!-- table: wordy: results -->\nstale\n<!-- /table -->\nAfter.\n"
    )
    assert text.startswith(example)
    assert "| silent | resilience/res-11 | The reply is empty" in text
    assert "stale" not in text
    assert text.endswith("<!-- /table -->\nAfter.\n")
    assert fill(summary, tmp_path, text) == (text, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "<!-- table: Headlines -->\nProse.\n<!-- /table -->\n",
            "README.md: Unknown table .* Did you mean 'Headline'",
        ),
        ("<!-- table: Headline -->\nProse.\n<!-- table: Headline -->\n<!-- /table -->\n", "has no line"),
    ],
)
def test_a_bad_marker_is_an_error_and_loses_no_text(summary, tmp_path, text, cause):
    filled, [problem] = fill(summary, tmp_path, text)
    assert re.search(cause, problem)
    assert "Prose." in filled


def test_the_picture_names_each_framework(summary, tmp_path):
    write(tmp_path / "README.md", "")
    picture = ElementTree.fromstring(generated_files(summary, tmp_path)[0][tmp_path / PICTURE])
    assert {"vanilla", "wordy"} <= set(picture.itertext())


def test_written_results_agree_with_their_run(summary, tmp_path):
    write_reference(summary, tmp_path)
    assert read_summary(tmp_path).scores == summary.scores
    assert list(differences(read_summary(tmp_path), summary)) == []


def test_a_fresh_run_differs_only_if_its_figures_do(good, tmp_path):
    reference = reference_summary(good)
    assert list(differences(reference, reference_summary(doctored(tmp_path / "same")))) == []
    longer = reference_summary(doctored(tmp_path / "longer", LONGER_PROMPT))
    for sides in ((reference, longer), (longer, reference)):
        assert next(differences(*sides)).startswith("mine, shop/stock-01: prompt tokens")


def test_a_stale_table_is_a_difference(summary):
    first, *rest = summary.figures.tables
    tables = [replace(first, rows=first.rows[1:], row_subjects=first.row_subjects[1:]), *rest]
    stale = Summary(summary.manifest, msgspec.structs.replace(summary.figures, tables=tables))
    [found] = differences(stale, summary)
    assert first.title in found


def test_only_a_varying_column_or_a_volatile_framework_may_differ(summary):
    def with_table(cells, volatile=()):
        subjects = [Subject(Entry(framework="wordy"))]
        table = Table("t", ["who", "cause", "size"], [cells], varying_columns=[2], row_subjects=subjects)
        manifest = copy.deepcopy(summary.manifest)
        manifest.frameworks["wordy"].declaration.volatile[:] = volatile
        return Summary(manifest, msgspec.structs.replace(summary.figures, tables=[table]))

    assert not list(differences(with_table(["it", "a", "1"]), with_table(["it", "a", "2"])))
    assert list(differences(with_table(["it", "a", "1"]), with_table(["it", "b", "1"])))
    assert not list(differences(with_table(["it", "a", "1"], ["x"]), with_table(["it", "b", "1"], ["x"])))


def test_an_errors_paths_are_not_published():
    error = f"Cannot write '{Path.home()}/a/b.db' for http://127.0.0.1:4040/t/token/v1 or /etc/hosts"
    assert without_this_machine(error) == "Cannot write '<path>' for <gateway> or /etc/hosts"


def test_a_run_with_a_harness_error_is_no_reference(good, tmp_path):
    with read_run(good) as old, create_run(tmp_path, old.manifest, old.arenas) as new:
        [score] = old.scores()
        new.add(msgspec.structs.replace(score, outcome="harness_error"), *old.evidence(score))
    with pytest.raises(InputError, match="1 harness errors"):
        reference_summary(tmp_path)


def test_the_check_fails_on_a_run_that_is_not_the_reference(good):
    command = [sys.executable, "-m", "scripts.publish", "check", good]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 1
    assert "the trial is missing" in done.stdout
