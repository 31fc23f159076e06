"""Recordings of a program, compared as folders, as baselines, and as baselines in their early form."""

import json
import secrets

import pytest
from msgspec.structs import replace
from support.reports import arena, edited_baseline, multiplied, words

from arena.recordings.recorder import record_traffic
from arena.records import Settings
from arena.store import read_run, reopen_run
from arena_gateway.capture import Exchange
from arena_gateway.conversation import Reply, Usage


def chat(*replies, system="Use metres."):
    """A real model's exchanges, each of which has an id of its own."""
    messages, exchanges = [{"role": "system", "content": system}], []
    for reply in replies:
        messages.append({"role": "user", "content": "Go on."})
        request = json.dumps({"model": "m", "messages": messages}).encode()
        exchange = Exchange(protocol="chat", kind="turn", real=True, request=request, status=200)
        usage = Usage(len(request), len(reply), estimated=False)
        choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
        response = json.dumps({"id": secrets.token_hex(), "choices": [choice]}).encode()
        exchanges.append(replace(exchange, response=response, reply=Reply(reply), usage=usage))
        messages.append({"role": "assistant", "content": reply})
    return exchanges


def early(document):
    del document["replies"]
    if "program" in document:
        document["trials"] = [document.pop("program")]
        del document["conversations"]
    document["outlines"] = {name: each for name, each in document["outlines"].items() if "#" not in name}
    for trial in document["trials"]:
        del trial["requests_hash"]


@pytest.fixture(params=["folder", "baseline", "early baseline"])
def gate(request, tmp_path):
    def stored(name, mode, exchanges, status=0, volatile=()):
        settings = Settings(mode=mode, runtime="none", volatile=list(volatile))
        with record_traffic(tmp_path / name, settings) as traffic:
            traffic._next_write = True  # there is no loop to write from
            for position, exchange in enumerate(exchanges):
                traffic.add(position, exchange)
            traffic.conclude(status)
        return tmp_path / name

    def compared(before, after, *options, expect):
        name = secrets.token_hex(4)
        old, new = stored(f"{name}-old", *before), stored(f"{name}-new", *after)
        if request.param != "folder":
            old = edited_baseline(old, tmp_path / "a.json", *([early] if "early" in request.param else []))
        return words(arena("compare", old, new, *options, expect=expect).stdout)

    return compared


@pytest.mark.parametrize(
    "modes", [("live", "replay"), ("replay", "replay"), ("live", "live"), ("mock", "replay")]
)
def test_the_same_replies_compare_exactly(gate, modes):
    was, now = modes
    assert "no change" in gate((was, chat("A.", "B.")), (now, chat("A.", "B.")), expect=0)
    longer = chat("A.", "B.", system="Use metres. Think it over with care.")
    assert "prompt tokens" in gate((was, chat("A.", "B.")), (now, longer), expect=1)
    assert "no longer sends" in gate((was, chat("A.", "B.")), (now, chat("A.")), expect=1)


@pytest.mark.parametrize("mode", ["live", "replay"])
def test_other_replies_excuse_only_what_follows_from_them(gate, mode):
    before = mode, chat("A.", "B.")
    assert "too few trials" in gate(before, (mode, chat("Something longer.", "B.")), expect=2)
    assert "too few trials" in gate(before, (mode, chat("C.", "B.")), "--force", expect=2)
    assert "passed → raised" in gate(before, (mode, chat("C.", "B."), 3), expect=1)
    assert 'no longer sends "Use metres."' in gate(before, (mode, chat("C.", "B.", system="")), expect=1)


def test_accepting_lost_text_accepts_no_crash(gate):
    before, bare = ("live", chat("A.")), chat("A.", system="")
    [change] = json.loads(gate(before, ("replay", bare), "--format=json", expect=1))["changes"]
    accept = f"--accept={change['lost'][0]['id']}"
    gate(before, ("replay", bare), accept, expect=0)
    gate(before, ("replay", bare, 3), accept, expect=1)


def test_text_that_either_side_or_the_command_calls_volatile_may_differ(gate):
    before, today = ("live", chat("A.", system="Date: 3 May")), chat("A.", system="Date: 19 June")
    gate(before, ("replay", today), expect=1)
    gate(before, ("replay", today, 0, [r"Date: \d+ \w+"]), expect=0)
    gate(before, ("replay", today), r"--volatile=Date: \d+ \w+", expect=0)
    gate(before, ("replay", today), "--volatile=(", expect=2)


def test_a_later_repeat_answers_for_its_own_text(good, tmp_path):
    before, after = (multiplied(good, tmp_path / name, 2) for name in ("before", "after"))
    with read_run(good) as store:
        [score] = store.scores()
        capture, legs = store.evidence(score)
    for exchange in capture.exchanges:
        exchange.request = exchange.request.replace(b"Units in stock.", b"Units in stock. Not reserved.")
    with reopen_run(before) as store:
        store.add(replace(score, repeat=1, request_bytes=1, requests_hash="other"), capture, legs)
    for side in (before, edited_baseline(before, tmp_path / "a.json")):
        [change] = json.loads(arena("compare", side, after, "--format=json", expect=1).stdout)["changes"]
        assert (change["item"], change["what"]) == ("stock-01[1]", 'no longer sends "Not reserved."')
    output = arena("compare", edited_baseline(before, tmp_path / "b.json", early), after, expect=2).stdout
    assert "text may have been lost" in words(output)
