import csv
import io
import json
import re
import shlex
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support import run
from support.reports import ATTACK, arena, report

from arena.report.writers.formats import WRITERS


def test_junit_has_a_case_for_each_trial(pair):
    suites = ElementTree.fromstring(report(pair.folder, "junit"))
    lost = [t for t in pair.trials if t["outcome"] not in ("passed", "unsupported")]
    assert len(suites.findall(".//testcase")) == int(suites.get("tests")) == len(pair.trials)
    assert len(suites.findall(".//failure")) == int(suites.get("failures")) == len(lost) > 0
    assert len(suites.findall(".//skipped")) == len(pair.select(outcome="unsupported")) > 0


def test_the_headline_has_each_frameworks_figures(pair):
    section = report(pair.folder, "md").split("## ")[1]
    columns, _, *rows = (line.strip("| ").split(" | ") for line in section.splitlines() if "|" in line)
    plain, wordy = (dict(zip(columns, row, strict=True)) for row in rows)
    least, more = (
        sum(trial["prompt_tokens"] for trial in pair.select(framework=name, arena="tool_use"))
        for name in ("vanilla", "wordy")
    )
    assert (plain["tokens to vanilla"], wordy["tokens to vanilla"]) == ("1.0x", f"{more / least:.1f}x")
    assert (plain["durable approval"], wordy["durable approval"]) == ("yes", "no")
    assert "passed" not in columns


@pytest.mark.parametrize("form", WRITERS)
def test_a_clients_traffic_has_every_format(served, form):
    assert "traffic" in report(served("Hello."), form).lower()


def test_a_bug_report_has_a_command_that_reproduces_the_loss(pair, tmp_path):
    text = arena("show", pair.folder, "vanilla", "net-429-once", "--format=md").stdout
    assert text.startswith("# vanilla: One 429 (raised)")
    assert "### Request 1" in text
    assert 'File "arena_worker/' in text
    assert 'File "/' not in text
    again = run(tmp_path, frameworks=[], options=shlex.split(re.search(r"```sh\narena run (.*)", text)[1]))
    assert again.outcomes() == {"net-429-once": "raised"}


def outputs(stored):
    yield from (report(stored.folder, form) for form in WRITERS if form != "json")
    yield from (
        arena("show", stored.folder, "vanilla", "bad", f"--format={f}").stdout for f in ("text", "md")
    )
    yield from (
        arena("guide", "--from", stored.folder, "--hazards=3", f"--format={f}").stdout
        for f in ("table", "md")
    )


def test_no_control_character_reaches_a_display(hostile):
    for output in outputs(hostile):
        assert "onerror" in output
        assert not re.search("[\x1b\u202e]|&#8238;", output)


def test_captured_text_stays_text_in_data_formats(hostile):
    assert json.loads(report(hostile.folder, "json"))["trials"][0]["answer"] == ATTACK
    assert next(csv.DictReader(io.StringIO(report(hostile.folder, "csv"))))["answer"].startswith("'=cmd")
    assert "</script>" in ElementTree.fromstring(report(hostile.folder, "junit")).find(".//failure").get(
        "message"
    )


def test_captured_text_stays_text_in_markdown(hostile):
    account = arena("show", hostile.folder, "vanilla", "bad", "--format=md").stdout
    for text in (report(hostile.folder, "md"), account):
        rendered = MarkdownIt().enable("table").render(text)
        assert "&lt;img" in rendered
        assert not re.search("<img|<a |</script|<h1>heading", rendered)
