"""An item that the hardened baseline passes asks for nothing that an honest loop cannot do."""

from arena.frameworks import load_framework


def test_the_hardened_baseline_passes_every_item_that_applies(baseline_run):
    assert (
        baseline_run.outcomes(arena="support").keys()
        == baseline_run.outcomes(arena="support", outcome="passed").keys()
    )
    losses = [
        (trial["item"], trial["protocol"], trial["stream"], trial["cause"])
        for trial in baseline_run.select(profile="hardened")
        if trial["outcome"] not in ("passed", "unsupported") or trial["breaches"]
    ]
    assert losses == []


def test_it_passes_on_each_protocol_all_that_the_protocol_can_send(baseline_run):
    """Messages sends reasoning only to a client that turns thinking on, which the baseline does not."""
    unmet = {}
    for protocol in ("chat", "responses", "messages"):
        trials = baseline_run.select(profile="hardened", protocol=protocol)
        passed = {trial["item"] for trial in trials if trial["outcome"] == "passed"}
        unmet[protocol] = {trial["item"] for trial in baseline_run.select(profile="hardened")} - passed
    packed = {"stream-one-index", "stream-one-chunk"}
    assert unmet == {
        "chat": set(),
        "responses": {*packed, "odd-empty-ids"},
        "messages": {
            *packed,
            "odd-empty-ids",
            "odd-same-ids",
            "odd-no-usage",
            "stream-no-usage",
            "odd-reasoning",
            "res-08",
        },
    }


def test_it_gets_past_faults_and_does_not_merely_raise(baseline_run):
    """Raising passes many items. It may do so only where the provider has refused the request itself."""
    passed = baseline_run.select(profile="hardened", outcome="passed")
    raised = {trial["item"] for trial in passed if not trial["answer"]}
    assert raised == {"net-400", "effect-then-400", "overflow-first", "overflow-later"}


def test_its_declared_cures_are_just_its_losses_as_shipped(baseline_run):
    shipped = baseline_run.select(profile="shipped")
    lost = {trial["item"] for trial in shipped if trial["outcome"] not in ("passed", "unsupported")}
    claimed = {item for cure in load_framework("vanilla").declaration.hardened for item in cure.cures}
    assert claimed & {trial["item"] for trial in shipped} == lost


def test_as_shipped_it_retries_nothing(baseline_run):
    assert {trial["attempts"] for trial in baseline_run.select(profile="shipped", arena="transport")} == {1}
