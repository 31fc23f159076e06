"""Function middleware that sets a denied call's result itself, so that the tool never runs."""

from collections.abc import Awaitable, Callable

from agent_framework import FunctionInvocationContext, FunctionMiddleware

from arena_worker.intent import already_started
from arena_worker.job import Job


class Guard(FunctionMiddleware):
    def __init__(self, job: Job) -> None:
        self.job = job

    async def process(
        self, context: FunctionInvocationContext, call_next: Callable[[], Awaitable[None]]
    ) -> None:
        name, arguments = context.function.name, dict(context.arguments)
        call = [context.metadata.get("call_id"), arguments]
        if reason := self.job.denial(name, arguments) or already_started(self.job, name, call):
            context.result = reason
        else:
            await call_next()
