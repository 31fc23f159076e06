from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from arena_worker.job import Job
from arena_worker.typed_tools import typed_functions


def build(job: Job) -> Any:
    model = ChatOpenAI(
        model=job.model,
        base_url=job.base_url,
        api_key=SecretStr(job.api_key),
        temperature=job.temperature,
        timeout=job.timeout,
        use_responses_api=False,
    )
    return create_agent(
        model,
        tools=[tool(function) for function in typed_functions(job)],
        system_prompt=job.instructions,
        middleware=[ModelCallLimitMiddleware(run_limit=job.max_calls, exit_behavior="error")],
    )


def run(agent: Any, job: Job) -> str:
    state = agent.invoke({"messages": [{"role": "user", "content": job.input}]})
    return str(state["messages"][-1].text)
