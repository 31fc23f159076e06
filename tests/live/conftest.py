import os

import pytest


@pytest.fixture(autouse=True)
def _no_ambient_keys(monkeypatch):
    for name in [name for name in os.environ if name.endswith("_API_KEY")]:
        monkeypatch.delenv(name)
