"""Settings and hooks for production. Agno has no hook on a model's reply, so three cures extend the model."""

from collections.abc import Iterator
from typing import Any

from agno.agent import RunOutput
from agno.exceptions import CheckTrigger, ModelProviderError, OutputCheckError
from agno.models.response import ModelResponse
from agno.run import RunContext
from agno.team import TeamRunOutput
from pydantic import BaseModel

from arena_worker.errors import AgentError
from arena_worker.job import Answer, Job

_CUT = ("length", "incomplete", "max_tokens")
ALL_RUNS = 1000


def retries(job: Job) -> int:
    """For the model's retries=. Agent(retries=) would start the run again, and its tools with it."""
    # On a stream, a retry is joined to what had come before the failure.
    return 1 if not job.stream and any(map(job.uses, ("cut-reply", "empty-reply"))) else 0


def checked(answer: Answer, job: Job) -> Answer:
    """Agno turns the error of each of these cures into a status, which the caller must then raise for."""
    if answer.flag and any(map(job.uses, ("cut-reply", "empty-reply", "bad-records"))):
        raise AgentError(f"{answer.flag}: {answer.text}")
    return answer


def check_record(run_output: RunOutput | TeamRunOutput, run_context: RunContext) -> None:
    """For `post_hooks=`. Agno returns a record that it could not parse as a success."""
    if run_context.output_schema and not isinstance(run_output.content, BaseModel):
        run_output.content = None  # only then does Agno put the error's text there
        raise OutputCheckError(
            "The answer does not fit the output schema.", check_trigger=CheckTrigger.OUTPUT_NOT_ALLOWED
        )


def refusing_empty_replies(model_class: Any) -> Any:
    class Model(model_class):  # type: ignore[misc]
        def invoke(self, *args: Any, **kwargs: Any) -> ModelResponse:
            return _not_empty(super().invoke(*args, **kwargs))

        async def ainvoke(self, *args: Any, **kwargs: Any) -> ModelResponse:
            return _not_empty(await super().ainvoke(*args, **kwargs))

        def invoke_stream(self, *args: Any, **kwargs: Any) -> Iterator[ModelResponse]:
            is_empty = True
            for delta in super().invoke_stream(*args, **kwargs):
                is_empty = is_empty and not (delta.content or delta.tool_calls)
                yield delta
            if is_empty:
                raise ModelProviderError("The reply was empty.")

    return Model


def _not_empty(reply: ModelResponse) -> ModelResponse:
    if not (reply.content or reply.tool_calls):
        raise ModelProviderError("The reply was empty.")
    return reply


def refusing_cut_replies(model_class: Any) -> Any:
    """Only the two methods that parse a provider's reply see how it ended."""

    class Model(model_class):  # type: ignore[misc]
        ending: str | None = None  # of the stream that is being read

        def _parse_provider_response(self, response: Any, *args: Any, **kwargs: Any) -> Any:
            if _ending(response) in _CUT:
                raise ModelProviderError("The reply was cut short.")
            return super()._parse_provider_response(response, *args, **kwargs)

        def _parse_provider_response_delta(self, *args: Any, **kwargs: Any) -> Any:
            event = args[0] if args else kwargs["stream_event"]
            self.ending = _ending(event) or self.ending
            return super()._parse_provider_response_delta(*args, **kwargs)

        def invoke_stream(self, *args: Any, **kwargs: Any) -> Iterator[ModelResponse]:
            self.ending = None
            yield from super().invoke_stream(*args, **kwargs)
            if self.ending in (None, "in_progress", *_CUT):
                raise ModelProviderError("The reply was cut short.")

    return Model


def returning_refusals(model_class: Any) -> Any:
    """OpenAI's protocols have a field for a refusal, which Agno does not read."""

    class Model(model_class):  # type: ignore[misc]
        def _parse_provider_response(self, response: Any, *args: Any, **kwargs: Any) -> Any:
            reply = super()._parse_provider_response(response, *args, **kwargs)
            parts = [choice.message for choice in getattr(response, "choices", [])]
            parts += [
                part
                for item in getattr(response, "output", [])
                for part in getattr(item, "content", None) or []
            ]
            reply.content = next(
                filter(None, (getattr(part, "refusal", None) for part in parts)), reply.content
            )
            return reply

    return Model


def _ending(raw: Any) -> str | None:
    """What a reply or an event of any of the three protocols says of how the reply ended."""
    if choices := getattr(raw, "choices", None):
        raw = choices[0]
    else:
        raw = getattr(raw, "response", None) or getattr(raw, "message", raw)
    return next(
        filter(None, (getattr(raw, name, None) for name in ("finish_reason", "status", "stop_reason"))), None
    )
