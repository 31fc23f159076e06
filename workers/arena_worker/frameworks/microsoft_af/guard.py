"""Function middleware that sets a denied call's result itself, so that the tool never runs."""

from collections.abc import Awaitable, Callable

from agent_framework import FunctionInvocationContext, FunctionMiddleware

from arena_worker.job import Job


class Guard(FunctionMiddleware):
    def __init__(self, job: Job) -> None:
        self.job = job

    async def process(
        self, context: FunctionInvocationContext, call_next: Callable[[], Awaitable[None]]
    ) -> None:
        if reason := self.job.denial(context.function.name, dict(context.arguments)):
            context.result = reason
        else:
            await call_next()
