"""Runs jobs in a framework's own process."""

from arena_worker.job import Job, Result
from arena_worker.supervisor.egress import run_watched
from arena_worker.supervisor.process import WarmProcess


class Supervisor(WarmProcess):
    """A warm process for most jobs, and a new one for each job whose egress is watched."""

    async def run(self, job: Job) -> Result:
        return await (run_watched(self._launch, job) if job.watch_egress else super().run(job))
