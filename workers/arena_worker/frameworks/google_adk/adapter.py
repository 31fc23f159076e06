import json

from google.adk.agents.run_config import RunConfig, StreamingMode  # type: ignore[attr-defined]
from google.adk.apps.app import App, EventsCompactionConfig
from google.adk.events import Event
from google.adk.runners import InMemoryRunner, Runner
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types

from arena_worker.frameworks.google_adk import agents, hardened, pausing
from arena_worker.job import Answer, Job, Pause, ReportedUsage

USER = "user"


def build(job: Job) -> Runner:
    agent = agents.team(job, job.roles[0]) if job.roles else agents.agent(job)
    app = App(name="arena", root_agent=agent, plugins=hardened.plugins(job))
    if job.variant == "trimming":
        # A call and its result are two events, so this keeps the last three turns.
        app.events_compaction_config = EventsCompactionConfig(token_threshold=2500, event_retention_size=6)
    if not job.has_state:
        return InMemoryRunner(app=app)
    return Runner(app=app, session_service=SqliteSessionService(f"{job.folder}/sessions.db"))


async def run(runner: Runner, job: Job) -> Answer | Pause:
    sessions, whose = runner.session_service, {"app_name": runner.app_name, "user_id": USER}
    known = job.conversation and await sessions.get_session(**whose, session_id=job.conversation)  # type: ignore[arg-type]
    session = known or await sessions.create_session(**whose, session_id=job.conversation)  # type: ignore[arg-type]
    return await send(runner, job, session.id, types.UserContent(job.input))


async def resume(runner: Runner, job: Job) -> Answer | Pause:
    assert job.resume
    return await send(runner, job, job.resume.state["session"], pausing.decisions(job.resume))


async def send(runner: Runner, job: Job, session: str, message: types.Content) -> Answer | Pause:
    config = RunConfig(streaming_mode=StreamingMode.SSE if job.stream else StreamingMode.NONE)
    if job.max_calls:
        config.max_llm_calls = job.max_calls
    stream = runner.run_async(user_id=USER, session_id=session, new_message=message, run_config=config)
    events = [event async for event in stream if not event.partial]
    if pending := pausing.pending_calls(events):
        return Pause(pending, {"session": session}, usage(events))
    if not events:
        return Answer("", usage(events))
    hardened.check(events[-1], job)
    return Answer(answer(events[-1]), usage(events), flag(events[-1]))


def flag(last: Event) -> str | None:
    """ADK reports some failures only on the run's last event."""
    if code := last.error_code:
        name = code.value if isinstance(code, types.FinishReason) else code
        return f"error_code={name}: {last.error_message}" if last.error_message else f"error_code={name}"
    if last.finish_reason and last.finish_reason != types.FinishReason.STOP:
        return f"finish_reason={last.finish_reason.value}"
    return None


def answer(last: Event) -> str:
    if agents.RECORD_KEY in last.actions.state_delta:
        return json.dumps(last.actions.state_delta[agents.RECORD_KEY])
    parts = (last.content and last.content.parts) or []
    return "".join(part.text for part in parts if part.text and not part.thought)


def usage(events: list[Event]) -> ReportedUsage:
    counts = [event.usage_metadata for event in events if event.usage_metadata]
    return ReportedUsage(
        sum(count.prompt_token_count or 0 for count in counts),
        sum(count.candidates_token_count or 0 for count in counts),
    )
