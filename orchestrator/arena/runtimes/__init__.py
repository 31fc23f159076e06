"""Where trials run. The engine is the same for all; a runtime gives it gateways and workers."""

from contextlib import AbstractAsyncContextManager
from typing import Protocol

from arena.errors import Interrupted
from arena.frameworks import Framework
from arena.records import FrameworkRecord
from arena.runtimes.gateway_client import GatewayClient
from arena_worker.job import Job, Result


class Worker(Protocol):
    async def start(self) -> None:
        """Returns when it can take a job at once. Raises StartError if it never will."""

    async def run(self, job: Job) -> Result:
        """Raises Interrupted if the job was lost on the way."""


class Runtime(Protocol):
    gateway_count: int
    most_workers: int  # over all frameworks. Below it, the engine may add to `worker_count`

    def gateway(self) -> GatewayClient:
        """The gateway for the next trial."""

    async def prepare(self, framework: Framework, record: FrameworkRecord) -> None:
        """Installs the framework, and adds what was installed to its record. Raises HarnessError."""

    async def recover(self, interruption: Interrupted) -> None:
        """Returns when the trial can start again. Raises HarnessError if it cannot."""

    def worker_count(self, framework: Framework, trials: int) -> int: ...

    def worker(self, framework: Framework) -> AbstractAsyncContextManager[Worker]: ...
