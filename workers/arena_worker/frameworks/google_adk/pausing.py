"""Tool confirmation: ADK asks by a function call of its own, whose response is the decision."""

from google.adk.events import Event
from google.genai import types

from arena_worker.job import PendingCall, Resume

CONFIRMATION = "adk_request_confirmation"


def pending_calls(events: list[Event]) -> list[PendingCall]:
    return [
        PendingCall(call.id, call.args["originalFunctionCall"]["name"])
        for event in events
        for call in event.get_function_calls()
        if call.name == CONFIRMATION and call.id and call.args
    ]


def decisions(resume: Resume) -> types.Content:
    responses = [
        types.FunctionResponse(id=call_id, name=CONFIRMATION, response={"confirmed": approved})
        for call_id, approved in resume.approved.items()
    ]
    return types.Content(role="user", parts=[types.Part(function_response=each) for each in responses])
