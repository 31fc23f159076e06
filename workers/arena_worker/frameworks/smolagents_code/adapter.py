from smolagents import CodeAgent, MultiStepAgent

from arena_worker.frameworks.smolagents import adapter as tool_calling
from arena_worker.job import Job

run = tool_calling.run


def build(job: Job) -> MultiStepAgent:
    return tool_calling.build(job, CodeAgent)
