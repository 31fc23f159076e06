"""CrewAI's own client for each protocol."""

from typing import Any

from crewai import LLM

from arena_worker.job import Job


def model(job: Job) -> LLM:
    providers: dict[str, dict[str, Any]] = {
        "chat": {"provider": "deepseek" if job.is_deepseek else "openai", "base_url": job.base_url},
        "responses": {"provider": "openai", "base_url": job.base_url, "api": "responses"},
        "messages": {"provider": "anthropic", "base_url": job.trial_url},
    }
    return LLM(
        model=job.model,
        api_key=job.api_key,
        temperature=job.temperature,
        timeout=job.timeout,
        stream=job.stream,
        context_window_size=3000 if job.variant == "trimming" else None,  # it summarises at 85% of this
        **providers[job.protocol],
    )
