from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool

from arena_worker.job import Job
from arena_worker.typed_tools import typed_functions


def build(job: Job) -> Crew:
    llm = LLM(
        model=job.model,
        provider="openai",
        base_url=job.base_url,
        api_key=job.api_key,
        temperature=job.temperature,
        timeout=job.timeout,
    )
    # CrewAI requires a role, a goal and an expected output. They are as short as can be.
    agent = Agent(
        role="Assistant",
        goal="Answer.",
        backstory=job.instructions,
        llm=llm,
        tools=[tool(function.__name__)(function) for function in typed_functions(job)],
        max_iter=job.max_calls - 1,  # after its last step it makes one more call, to force an answer
    )
    return Crew(
        agents=[agent], tasks=[Task(description=job.input, expected_output="The answer.", agent=agent)]
    )


def run(crew: Crew, job: Job) -> object:
    return crew.kickoff()
