import json

import msgspec
import pytest
from fastapi.testclient import TestClient

from arena_gateway.capture import Capture, Exchange
from arena_gateway.conversation import Reply
from arena_gateway.server.app import Gateway
from arena_gateway.sources.connection import LARGEST_BODY
from arena_gateway.spec import Replay, RoleScript, Step, TrialSpec

OWNER = {"authorization": "Bearer secret"}
BODY = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}]}, indent=3).encode()


@pytest.fixture
def gateway():
    with TestClient(Gateway("secret")) as client:
        yield client


def open_trial(gateway, **limits):
    roles = [RoleScript(None, "", [Step(Reply("Hello."))], has_tools=False)]
    spec = TrialSpec(roles=roles, tools={"calculator": None}, **{"max_calls": 2, "max_attempts": 9} | limits)
    return gateway.post("/control/trials", content=msgspec.msgpack.encode(spec), headers=OWNER).text


def close_trial(gateway, token):
    return msgspec.msgpack.decode(
        gateway.delete(f"/control/trials/{token}", headers=OWNER).content, type=Capture
    )


def test_the_capture_holds_the_very_bytes_and_no_key(gateway):
    token = open_trial(gateway)
    reply = gateway.post(
        f"/t/{token}/v1/chat/completions", content=BODY, headers={"authorization": "sk-mine"}
    )
    gateway.post(f"/t/{token}/tools/calculator", json={"expression": "6*7"})
    capture = close_trial(gateway, token)
    [exchange], [run] = capture.exchanges, capture.tool_runs
    assert (exchange.request, exchange.response) == (BODY, reply.content)
    assert (run.result, run.after) == ("42", 1)
    assert 0 < exchange.duration < run.started
    assert b"sk-mine" not in msgspec.msgpack.encode(capture)


def test_the_cap_counts_only_answered_calls(gateway):
    token = open_trial(gateway)
    for body in (b"{", BODY, BODY, BODY):
        gateway.post(f"/t/{token}/v1/chat/completions", content=body)
    assert [each.kind for each in close_trial(gateway, token).exchanges] == [
        "invalid",
        "turn",
        "turn",
        "capped",
    ]


def test_a_runaway_client_cannot_grow_its_capture(gateway):
    token = open_trial(gateway, max_attempts=3)
    for _ in range(20):
        gateway.post(f"/t/{token}/v1/chat/completions", content=b"{")
    assert [each.kind for each in close_trial(gateway, token).exchanges] == ["invalid"] * 3 + ["capped"]


def test_the_control_api_needs_its_secret(gateway):
    token = open_trial(gateway)
    assert gateway.post("/control/trials", content=b"").status_code == 401
    assert (
        gateway.delete(f"/control/trials/{token}", headers={"authorization": "Bearer x"}).status_code == 401
    )
    assert TestClient(Gateway()).post("/control/trials", headers=OWNER).status_code == 404


def test_a_tools_arguments_are_held_to_a_requests_depth(gateway):
    url, body = f"/t/{open_trial(gateway)}/tools/calculator", b'{"a":' * 201 + b"1" + b"}" * 201
    assert "nested more than 200" in gateway.post(url, content=body).json()["error"]["message"]


def test_a_tools_argument_may_be_a_number_of_any_size(gateway):
    token = open_trial(gateway)
    gateway.post(f"/t/{token}/tools/calculator", json={"a": [2**64], "b": 1})
    content = gateway.delete(f"/control/trials/{token}", headers=OWNER).content
    capture = msgspec.msgpack.decode(content, type=Capture, ext_hook=lambda _, raw: json.loads(bytes(raw)))
    assert capture.tool_runs[0].arguments == {"a": [2**64], "b": 1}


@pytest.mark.parametrize(
    "fields",
    [
        {"roles": []},
        {"source": Replay([Exchange(protocol="chat", kind="turn", request=BODY)], volatile=["("])},
    ],
)
def test_a_trial_that_cannot_work_is_refused(gateway, fields):
    spec = TrialSpec(
        **{"roles": [RoleScript(None, "", [], True)], "max_calls": 2, "max_attempts": 2} | fields
    )
    reply = gateway.post("/control/trials", content=msgspec.msgpack.encode(spec), headers=OWNER)
    assert reply.status_code == 400


def test_a_side_request_may_hold_no_message(gateway):
    spec = TrialSpec(roles=[RoleScript(None, "", [], has_tools=True)], max_calls=2, max_attempts=2)
    token = gateway.post("/control/trials", content=msgspec.msgpack.encode(spec), headers=OWNER).text
    body = {"model": "m", "input": [{"type": "compaction"}]}
    assert gateway.post(f"/t/{token}/v1/responses", json=body).status_code == 200


def test_a_closed_or_expired_trial_is_gone(gateway):
    closed, expired = open_trial(gateway), open_trial(gateway, lifetime=0)
    close_trial(gateway, closed)
    for token in (closed, expired):
        assert gateway.post(f"/t/{token}/v1/chat/completions", content=BODY).status_code == 404


@pytest.mark.parametrize(
    ("path", "request_", "status"),
    [
        ("/v2/embeddings", {"content": BODY}, 404),
        ("/v1/chat/completions", {"content": BODY, "headers": {"origin": "https://page.example"}}, 403),
        (
            "/v1/chat/completions",
            {"content": b" " * (LARGEST_BODY + 1), "headers": {"host": "localhost"}},
            413,
        ),
    ],
    ids=["unknown route", "a web page", "too large"],
)
def test_refusals_come_in_the_providers_envelope(gateway, path, request_, status):
    response = gateway.post(path, **request_)
    assert response.status_code == status
    assert response.json()["error"].keys() == {"message", "type", "param", "code"}
