import json
from xml.etree import ElementTree

import pytest
from support import SHOP, write
from support.reports import (
    LONGER_PROMPT,
    LOSES_THE_ITEM,
    ONE_MORE_CALL,
    arena,
    doctored,
    edited_baseline,
    words,
)


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    return doctored(tmp_path_factory.mktemp("longer"), LONGER_PROMPT)


@pytest.fixture(scope="module")
def baseline(good, tmp_path_factory):
    return edited_baseline(good, tmp_path_factory.mktemp("baseline") / "baseline.json")


def compared(*arguments, expect):
    return json.loads(arena("compare", *arguments, "--format=json", expect=expect).stdout)


def test_two_runs_of_the_same_code_do_not_differ(good, baseline, tmp_path):
    again = doctored(tmp_path)
    for before in (good, baseline):
        assert "no change, in 1 paired trial." in arena("compare", before, again).stdout


def test_one_more_call_fails_the_gate_and_shows_the_request(good, tmp_path):
    output = arena("compare", good, doctored(tmp_path, ONE_MORE_CALL), expect=1).stdout
    assert "calls 2 → 3" in words(output)
    assert "+user: Make a plan." in output


def test_a_longer_prompt_fails_the_gate_and_shows_the_text_even_against_a_file(good, baseline, longer):
    for before in (good, baseline):
        output = arena("compare", before, longer, expect=1).stdout
        assert "mostly in text that the framework adds" in words(output)
        assert "+Think hard, step by step." in output


def test_a_lost_item_fails_the_gate_and_names_the_cause(good, tmp_path):
    [change] = compared(good, doctored(tmp_path, LOSES_THE_ITEM), expect=1)["changes"]
    assert change["item"] == "stock-01"
    assert change["what"].startswith("outcome passed → silent (")
    assert "17 are left" in change["what"] or "''" in change["what"]


def test_a_missing_trial_fails_the_gate(good, tmp_path):
    def add_a_trial(document):
        document["trials"].append(document["trials"][0] | {"item": "stock-02"})

    fuller = edited_baseline(good, tmp_path / "a.json", add_a_trial)
    [change] = compared(fuller, good, expect=1)["changes"]
    assert (change["item"], change["what"]) == ("stock-02", "the trial is missing")
    assert compared(fuller, good, "--shared", expect=0)["changes"] == []
    assert "1 trials are new" in arena("compare", good, fuller).stdout


def test_a_shorter_prompt_is_an_improvement_once_its_loss_is_accepted(good, longer):
    [change] = compared(longer, good, expect=1)["changes"]
    [lost] = change["lost"]
    assert (lost["from"], lost["text"][:25]) == ("system", "Think hard, step by step.")
    for form in ("table", "md", "junit"):
        assert lost["id"] in arena("compare", longer, good, "--format", form, expect=1).stdout
    assert "--accept 0 names no text" in arena("compare", longer, good, "--accept=0", expect=1).stdout
    [change] = compared(longer, good, "--accept", lost["id"], expect=0)["changes"]
    assert change["verdict"] == "improvement"


def test_another_estimate_of_the_same_requests_is_no_regression(good, tmp_path):
    earlier = edited_baseline(good, tmp_path / "a.json", lambda d: d["trials"][0].update(prompt_tokens=100))
    [change] = compared(earlier, good, expect=0)["changes"]
    assert change["what"].startswith("the same requests are estimated at")


def test_a_tolerated_rise_passes(good, longer):
    assert [c["verdict"] for c in compared(good, longer, "--tolerance=90", expect=0)["changes"]] == ["change"]


def test_entries_pair_across_versions_and_the_packages_are_listed(good, tmp_path):
    def release(version):
        def edit(document):
            manifest = document["manifest"]
            for holder in (manifest["entries"][0], manifest["frameworks"]["mine"], document["trials"][0]):
                holder["version"] = version
            manifest["frameworks"]["mine"]["packages"] = {"openai": f"{version}.5", "idna": "3"}

        return edited_baseline(good, tmp_path / f"{version}.json", edit)

    found = compared(release("1"), release("2"), expect=0)
    assert found["changes"] == []
    assert [list(row.values())[1:] for row in found["versions"]] == [
        ["mine", "1", "2"],
        ["openai", "1.5", "2.5"],
    ]


@pytest.mark.parametrize(("setting", "value"), [("mode", "live"), ("model", "gpt-4o")])
def test_another_mode_or_model_is_not_comparable(good, tmp_path, setting, value):
    other = edited_baseline(
        good, tmp_path / "a.json", lambda d: d["manifest"]["settings"].update({setting: value})
    )
    assert f"not comparable. The {setting} was" in arena("compare", good, other, expect=2).stderr
    assert f"Not comparable: The {setting} was" in arena("compare", good, other, "--force").stdout


def test_other_arena_contents_never_pass_unremarked(good, tmp_path):
    other = doctored(tmp_path, arena_text=SHOP.replace('contains: "17"', 'contains: "left"'))
    assert (
        "Not comparable: The arena shop has other contents." in arena("compare", good, other, expect=2).stdout
    )
    assert 'errors="1"' in arena("compare", good, other, "--format=junit", expect=2).stdout
    arena("compare", good, other, "--force")


def test_junit_and_markdown_carry_the_regression_and_its_diff(good, longer):
    suites = ElementTree.fromstring(arena("compare", good, longer, "--format=junit", expect=1).stdout)
    assert (suites.get("tests"), suites.get("failures")) == ("1", "1")
    assert "+Think hard" in suites.find(".//testcase[@name='stock-01']/failure").text
    markdown = arena("compare", good, longer, "--format=md", expect=1).stdout
    assert "| regression | mine | shop/stock-01 |" in markdown
    assert "```diff" in markdown


def test_a_clients_traffic_compares(served):
    before = served("Hello.")
    arena("compare", before, served("Hello."))
    output = arena("compare", before, served("Hello.", "And again."), expect=1).stdout
    assert "calls 1 → 2" in words(output)
    assert "+user: And again." in output


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), ("{", "is not the output of"), ("{}", "`manifest`")]
)
def test_a_bad_file_is_named(good, tmp_path, content, cause):
    path = tmp_path / "a.json" if content is None else write(tmp_path / "a.json", content)
    error = arena("compare", path, good, expect=2).stderr
    assert str(path) in error
    assert cause in error
