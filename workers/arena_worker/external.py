"""An adapter for a program in another language, which takes a job and gives a result as JSON lines."""

import subprocess
from collections.abc import Sequence

from arena_worker.job import Job, Result


class External:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: subprocess.Popen[bytes] | None = None

    def build(self, job: Job) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self._process

    def run(self, process: subprocess.Popen[bytes], job: Job) -> Result:
        assert process.stdin and process.stdout
        process.stdin.write(job.to_json() + b"\n")
        process.stdin.flush()
        line = process.stdout.readline()
        if not line:
            return Result("crashed", error=f"the program exited with status {process.wait()}")
        try:
            return Result.from_json(line)
        except (ValueError, TypeError, AttributeError) as error:
            process.kill()
            process.wait()
            return Result(
                "harness_error", error=f"the program's line is not a result ({error}): {line[:80]!r}"
            )
