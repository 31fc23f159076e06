"""A run as a function: it returns its result, and leaves the calling program as it was."""

import signal

import psutil
import pytest
from support import framework_folder, trials_of

from arena.environments.repin import Pins, Unresolvable
from arena.errors import InputError
from arena.runner.request import RunRequest
from arena.runner.run import resume, run


def request_for(framework, **more):
    return RunRequest(["tool_use"], [str(framework)], {"runtime": "local", "items": ["tool-01"]}, **more)


def test_it_returns_what_it_stored_and_leaves_no_output_handler_or_process(tmp_path, capfd):
    def own_handler(*_):
        pass

    children, previous = set(psutil.Process().children()), signal.signal(signal.SIGTERM, own_handler)
    try:
        result = run(request_for("vanilla"), tmp_path)
        assert signal.getsignal(signal.SIGTERM) is own_handler
    finally:
        signal.signal(signal.SIGTERM, previous)
    assert capfd.readouterr() == ("", "")
    assert set(psutil.Process().children()) <= children
    assert [(score.item, score.outcome) for score in result.scores] == [("tool-01", "passed")]
    assert (result.folder, result.has_harness_fault) == (tmp_path, False)
    assert len(trials_of(tmp_path)) == 1
    assert resume(request_for("vanilla"), tmp_path) == result


@pytest.mark.parametrize(("statement", "is_ours"), [("job.no_such_field", True), ("return ''", False)])
def test_a_loss_is_a_result_and_a_bug_in_an_adapter_is_a_harness_fault(tmp_path, statement, is_ours):
    result = run(request_for(framework_folder(tmp_path / "mine", statement)), tmp_path / "run")
    assert result.scores[0].outcome != "passed" and result.has_harness_fault == is_ours


def test_versions_that_cannot_be_had_are_told_from_other_bad_input(tmp_path, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    with pytest.raises(Unresolvable):
        run(request_for("langgraph", pins=Pins(["langgraph==0.0.0.1"])), tmp_path / "run")
    with pytest.raises(InputError) as refused:
        run(request_for("langgraph@newest"), tmp_path / "run")
    assert not isinstance(refused.value, Unresolvable) and not (tmp_path / "run").exists()
