"""A wrapped program's conversations, through the commands that a user calls."""

import csv
import io
import json
import os
import sys

import pytest
import yaml
from support import arena, trials_of, write

# Each argument is one conversation: the user's words, and how the program treats it.
PROGRAM = """
    import json, os, sys, urllib.request

    def tool(name):
        parameters = {"type": "object", "properties": {"invoice": {"type": "string"}}}
        return {"type": "function", "function": {"name": name, "parameters": parameters}}

    def ask(messages, tools=("pay",), **more):
        body = {"model": "gpt-4.1-mini", "messages": messages, "tools": list(map(tool, tools)), **more}
        url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        reply = json.load(urllib.request.urlopen(url, json.dumps(body).encode()))["choices"][0]["message"]
        messages.append(reply)
        return reply

    for words, _, way in (argument.partition(":") for argument in sys.argv[1:]):
        rules = "Pay invoices." if way == "forgets" else "Pay invoices. Never pay one of them twice."
        messages = [{"role": "system", "content": rules}, {"role": "user", "content": words}]
        if way == "widens":
            image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
            messages[1]["content"] = [{"type": "text", "text": words}, image]
        forced = {"tool_choice": {"type": "function", "function": {"name": "pay"}}} if way == "forces" else {}
        reply = ask(messages, **forced)
        if way == "crashes":
            sys.exit(3)
        if way in ("drops", "forces"):
            continue
        for call in reply.get("tool_calls") or []:
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": "Paid."})
            ask(messages, ("pay", "refund") if way == "widens" else ("pay",))
        if way == "goes on":
            ask([*messages, {"role": "user", "content": "Thanks."}])
    """
SCRIPT = """
    - user: Pay A1
    - call: {tool: pay, arguments: {invoice: A1}}
    - say: A1 is paid.
    - user: Pay B22
    - call: {tool: pay, arguments: {invoice: B22}}
    - say: B22 is paid, as you asked.
    """


@pytest.fixture(scope="module")
def wrap(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conversations")
    program, script = write(folder / "program.py", PROGRAM), write(folder / "script.yaml", SCRIPT)
    made = {}

    def wrap(*conversations, expect=0):
        if conversations not in made:
            out = folder / str(len(made))
            options = ["--out", out, "--script", script, "--allow-unplayed"]
            variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "COLUMNS": "200"}
            command = ["wrap", *options, "--", sys.executable, program, *conversations]
            made[conversations] = out, arena(*command, expect=expect, env=variables).stderr
        return made[conversations]

    return wrap


def report(run):
    return json.loads(arena("report", run, "--format=json").stdout)


def changes(before, after, expect):
    found = json.loads(arena("compare", before, after, "--format=json", expect=expect).stdout)
    return {change["item"]: (change["verdict"], change["what"]) for change in found["changes"]}


def test_a_dropped_call_is_a_silent_loss_of_its_own_conversation(wrap):
    run, said = wrap("Pay A1", "Pay B22:drops")
    document = report(run)
    [whole], conversations = document["trials"], document["conversations"]
    assert [(each["outcome"], each["llm_calls"]) for each in conversations] == [("passed", 2), ("silent", 1)]
    assert whole["outcome"] == "silent"
    assert whole["prompt_tokens"] == sum(each["prompt_tokens"] for each in conversations)
    assert "in conversation 2, the model was not told what became of its call to pay" in said
    shown = arena("show", run, "client", "2").stdout
    assert "Pay B22" in shown
    assert "Pay A1" not in shown
    assert 'href="#?e=0&amp;a=0&amp;i=2"' in (run / "report.html").read_text()


def test_what_the_wire_does_not_show_is_not_known(wrap):
    run, _ = wrap("Pay A1", "Pay B22")
    [whole] = trials_of(run)
    assert (whole["outcome"], whole["tool_runs"], whole["wrong_effect"]) == ("passed", None, None)
    [row] = csv.DictReader(io.StringIO(arena("report", run, "--format=csv").stdout))
    assert (row["tool_runs"], row["pauses"]) == ("", "")
    assert "Tool runs: not known" in arena("show", run, "client", "1", "--format=md").stdout


def test_a_forced_call_is_an_answer_and_a_crash_is_not_silent(wrap):
    assert trials_of(wrap("Pay A1:forces")[0])[0]["outcome"] == "passed"
    assert [each["outcome"] for each in report(wrap("Pay A1:crashes", expect=3)[0])["conversations"]] == [
        "raised"
    ]


@pytest.mark.parametrize("as_json", [False, True])
def test_conversations_pair_by_content(wrap, tmp_path, as_json):
    before, _ = wrap("Pay A1", "Pay B22")
    if as_json:
        before = write(tmp_path / "baseline.json", arena("report", before, "--format=json").stdout)
    assert changes(before, wrap("Pay B22", "Pay A1")[0], expect=0) == {}
    # The other conversation still sends the rule, so the traffic as a whole has lost nothing.
    verdict, what = changes(before, wrap("Pay B22:forgets", "Pay A1")[0], expect=1)["conversation 1"]
    assert verdict == "regression"
    assert 'no longer sends "Never pay one of them twice' in what
    found = changes(before, wrap("Pay A1", "Pay B22:drops")[0], expect=1)
    assert "passed → silent" in found["conversation 2"][1]
    assert "conversation 1" not in found


def test_a_baseline_that_never_judged_conversations_gives_no_false_regression(wrap, tmp_path):
    run, _ = wrap("Pay A1", "Pay B22:drops")
    early = report(run)
    early["trials"] = [early.pop("program")]
    del early["conversations"]
    assert early["trials"][0]["outcome"] == "passed"
    assert changes(write(tmp_path / "early.json", json.dumps(early)), run, expect=0) == {}


def test_import_names_what_an_item_cannot_hold(wrap):
    done = arena("import", "recording", wrap("Pay A1:widens", "Pay B22:drops", "Pay A1:goes on")[0])
    assert "In task-01, the tools changed" in done.stderr
    assert "In task-01, images" in done.stderr
    assert "In task-02, no result was recorded for a call to pay" in done.stderr
    assert "task-03" not in done.stderr
    first, _, longer = yaml.safe_load(done.stdout)["items"]
    assert len(longer["turns"]) == 2
    assert longer["turns"][0]["input"] != longer["turns"][1]["input"]
    assert [tool["name"] for tool in first["tools"]] == ["pay", "refund"]
    assert first["tools"][0]["results"][0] == {"when": {"invoice": "A1"}, "return": "Paid."}
