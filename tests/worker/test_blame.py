import asyncio
import io
import shutil

from arena.frameworks import BUILT_IN
from arena_worker.frameworks.vanilla import chat
from arena_worker.host.loop import _load_adapter
from arena_worker.host.running import run_job
from arena_worker.job import Job

CONTROLS = {"model": "m", "temperature": 0, "max_calls": 2, "timeout": 9, "deadline": 9}


def test_a_copy_is_not_blamed_for_an_error_in_the_built_in_modules_that_it_imports(tmp_path, monkeypatch):
    """NAME@VERSION runs such a copy."""
    monkeypatch.setattr(chat, "post", lambda *_: io.BytesIO(b'{"choices": [{}]}'))
    job = Job(trial_url="", instructions="Help.", input="Hi.", tools=[], **CONTROLS)
    for folder in (BUILT_IN / "vanilla", shutil.copytree(BUILT_IN / "vanilla", tmp_path / "copy")):
        result = run_job(_load_adapter(folder), job, asyncio.Runner())
        assert (result.status, result.error) == ("harness_error", "KeyError: 'message'")
