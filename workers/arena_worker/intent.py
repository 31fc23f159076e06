"""The cure at-most-once: a record of intent, written before an approved call runs.

A queue delivers an approval again if the worker dies, and a framework then runs the call again.
Each adapter asks `already_started` from the hook that its framework has before a tool call.
"""

import hashlib
import json
from pathlib import Path

from arena_worker.job import Job

ALREADY_STARTED = "This call was started before a crash, and may have had its effect. It was not run again."


def records_intent(job: Job) -> bool:
    return job.may_pause and job.uses("at-most-once")


def already_started(job: Job, tool: str, call: object) -> str | None:
    """Records the start of an approved call, or says why it must not start again.

    `call` tells it from the others of its pause: its id, or its arguments where a hook is given no id.
    """
    needs_approval = any(spec.needs_approval for spec in job.tools if spec.name == tool)
    if not (records_intent(job) and needs_approval) or is_first_start(job, [tool, call]):
        return None
    return ALREADY_STARTED


def is_first_start(job: Job, call: object) -> bool:
    # With the decision that it follows, since some providers use the same ids in every turn.
    key = json.dumps([job.resume and vars(job.resume), call], sort_keys=True, default=repr)
    try:
        Path(job.folder, f"started-{hashlib.sha256(key.encode()).hexdigest()}").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True
