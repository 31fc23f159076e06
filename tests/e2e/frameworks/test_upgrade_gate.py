"""The manual's gate, on an upgrade that is known to lose text."""

import json

import pytest
from support import arena, run

pytestmark = pytest.mark.frameworks


def test_it_fails_the_release_that_stopped_telling_why_a_tool_failed(tmp_path):
    before, after = (
        run(
            tmp_path / version, frameworks=[f"openai_agents@{version}"], arenas=["tool_use", "resilience"]
        ).folder
        for version in ("0.22.3", "0.23.1")
    )
    baseline = tmp_path / "baseline.json"
    baseline.write_text(arena("report", before, "--format=json").stdout, "utf-8")
    for side in (before, baseline):
        changes = json.loads(arena("compare", side, after, "--format=json", expect=1).stdout)["changes"]
        lost = {change["item"]: [each["text"] for each in change["lost"]] for change in changes}
        assert lost["res-10"] == ["Error: No harbour has that name."]
        assert not [item for item in lost if item.startswith("tool-")]
