"""For harness_cpu.py, in a framework's environment: `agent_loop.py bare|inspect FRAMEWORK JOB TRIALS`."""

import asyncio
import importlib
import inspect
import sys
from dataclasses import replace
from typing import Any

from arena_worker.job import Job

ANSWER = "It is 10063."
kind, framework, line, trials = sys.argv[1:]
adapter = importlib.import_module(f"arena_worker.frameworks.{framework}.adapter")


async def answer(job: Job) -> str:
    ending = adapter.run(adapter.build(job), job)
    return str((await ending if inspect.iscoroutine(ending) else ending).text)


async def bare(job: Job) -> None:
    for _ in range(int(trials)):
        assert await answer(job) == ANSWER


def under_inspect(job: Job) -> None:
    """Its bridge, mock model, one scorer and log. It is spared the counting of tokens, and a display."""
    from inspect_ai import Task, eval
    from inspect_ai.agent import agent, agent_bridge
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes

    def script(messages: list[Any], *_: object) -> Any:
        call = ModelOutput.for_tool_call("mockllm", "calculator", {"expression": "347 * 29"})
        output = ModelOutput.from_content("mockllm", ANSWER) if messages[-1].role == "tool" else call
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    @agent
    def bridged() -> Any:
        async def execute(state: Any) -> Any:
            async with agent_bridge(state) as bridge:
                await answer(replace(job, model="inspect"))
                return bridge.state

        return execute

    task = Task(
        [Sample(job.input, target="10063") for _ in range(int(trials))], solver=bridged(), scorer=includes()
    )
    [log] = eval(task, model=get_model("mockllm/model", custom_outputs=script), display="none")
    assert log.results.scores[0].metrics["accuracy"].value == 1


if kind == "bare":
    asyncio.run(bare(Job.from_json(line.encode())))
else:
    under_inspect(Job.from_json(line.encode()))
