import json
from urllib.parse import quote

import pytest
from support.live import KEY, SSE, Play, bytes_under, completion, gateway, post, provider, recorded, says
from support.protocols import request

from arena.errors import InputError
from arena.own_agent.proxy import Proxy, listen
from arena.providers import Provider
from arena_gateway.redaction import provider_name

STARS = "*" * len(KEY)


@pytest.mark.parametrize(
    ("protocol", "variable", "signature"),
    [
        ("chat", "OPENAI_API_KEY", {"authorization": f"Bearer {KEY}"}),
        ("responses", "OPENAI_API_KEY", {"authorization": f"Bearer {KEY}"}),
        ("messages", "ANTHROPIC_API_KEY", {"x-api-key": KEY}),
    ],
)
def test_the_gateway_signs_in_place_of_the_client(tmp_path, monkeypatch, protocol, variable, signature):
    monkeypatch.setenv(variable, KEY)
    with provider(says("Hi.")) as p, gateway(tmp_path, "live", upstream=p.url, key_env=variable) as url:
        post(
            url,
            protocol,
            headers={"authorization": "Bearer dummy", "x-api-key": "dummy", "cookie": "a=dummy"},
        )
    [seen] = p.seen
    assert signature.items() <= seen.headers.items() and "dummy" not in str(seen.headers)


@pytest.mark.parametrize("holder", ["gateway", "client"])
def test_no_key_cookie_or_account_id_is_kept_or_passed_back(tmp_path, monkeypatch, holder):
    account, in_query, of_client = "0123456789abcdef0123456789abcdef", "canary-query-1", "canary-query-2"
    monkeypatch.setenv("OURS", KEY)

    def echo(seen):
        escaped = KEY.replace("/", "\\/")
        message = f"{seen.path} {seen.headers['authorization']} {quote(KEY, safe='')} {escaped}"
        headers = {"set-cookie": "id=canary", "openai-organization": "org-canary", "x-request-id": KEY}
        return Play(f'{{"error":{{"message":"{message}"}}}}'.encode(), 401, headers)

    own = {"authorization": f"Bearer {KEY}", "cookie": "id=canary", "openai-project": "proj-canary"}
    with provider(echo) as p:
        upstream = p.url.replace("/v1", f"/accounts/{account}/v1?api-version=2025-01-01&key={in_query}")
        with gateway(
            tmp_path, "live", upstream=upstream, key_env="OURS" if holder == "gateway" else None
        ) as url:
            body = request("chat", [{"role": "user", "content": f"My key is {KEY}"}])
            replies = [post(url, body=body, headers=own, query=f"?token={of_client}") for _ in range(2)]
    assert KEY.encode() in p.seen[0].body and "cookie" not in p.seen[1].headers
    assert f"Bearer {STARS}" in replies[0].error and "2025-01-01" in replies[0].error
    everything = bytes_under(tmp_path) + replies[0].body + json.dumps(replies[0].headers).encode()
    assert b"canary" not in everything and account.encode() not in everything


def test_a_key_that_is_split_between_chunks_is_masked(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    body = completion(KEY).body
    start = body.index(KEY.encode())
    plays = [Play([body[:at], body[at:]], headers=SSE) for at in range(start, start + len(KEY) + 1)]
    unplayed = [*plays, Play([body[: start + len(KEY) - 1]], headers=SSE, cut=True)]
    with (
        provider(lambda _: unplayed.pop(0)) as p,
        gateway(tmp_path, "live", upstream=p.url, key_env="OPENAI_API_KEY") as url,
    ):
        assert {post(url).body for _ in plays} == {completion(STARS).body}
        assert post(url).body == body[:start] + STARS[1:].encode()
    assert b"canary" not in bytes_under(tmp_path)


def test_a_key_that_is_spelled_out_over_events_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with (
        provider(says(f"It is {KEY}.")) as p,
        gateway(tmp_path, "live", upstream=p.url, key_env="OPENAI_API_KEY") as url,
    ):
        post(url, body=request("chat", stream=True))
    assert recorded(tmp_path)[0].reply.text == f"It is {STARS}."
    assert b"canary" not in bytes_under(tmp_path) and KEY[-6:].encode() not in bytes_under(tmp_path)


@pytest.mark.parametrize("key", ["ollama", "lm-studio", "gpt4all", "12345678", "sk-no-key-required", "EMPTY"])
@pytest.mark.parametrize("key_env", [None, "OURS"])
def test_a_stand_in_key_changes_no_reply_and_no_match(tmp_path, monkeypatch, key, key_env):
    monkeypatch.setenv("OURS", key)
    asking = {"body": request("chat", [{"role": "user", "content": key}]), "headers": {"x-api-key": key}}
    with (
        provider(completion(key)) as p,
        gateway(tmp_path / "a", "live", upstream=p.url, key_env=key_env) as url,
    ):
        live = post(url, **asking)
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        assert post(url, **asking).body == live.body == completion(key).body


def test_a_query_value_that_is_no_key_is_left_alone(tmp_path):
    name = "gpt-4.1-mini-2025-04-14"
    with (
        provider(completion(name)) as p,
        gateway(tmp_path, "live", upstream=f"{p.url}?deployment={name}") as url,
    ):
        assert post(url).body == completion(name).body


@pytest.mark.parametrize("key", ["sk-1234", "pw42x"])
def test_a_short_key_that_an_error_repeats_is_masked(tmp_path, key):
    error = Play(b'{"error":{"message":"No such key: %s"}}' % key.encode(), 401)
    with provider(error) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        assert key not in post(url, headers={"authorization": f"Bearer {key}"}).error
    assert key.encode() not in bytes_under(tmp_path)


@pytest.mark.parametrize("key_now", [KEY, "not-a-real-key", "sk-another-0123456789"])
def test_a_prompt_that_held_the_key_replays_with_any_key_and_with_no_other_change(tmp_path, key_now):
    def asking(key, rest="."):
        return request("chat", [{"role": "user", "content": f"**** My key is {key}{rest}"}])

    with provider(completion()) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        post(url, body=asking(KEY), headers={"authorization": f"Bearer {KEY}"})
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        assert post(url, body=asking("x", " and more.")).status == 400
        assert post(url, body=asking(key_now)).status == 200
    assert b"canary" not in bytes_under(tmp_path)


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
        ("https://api.together.ai/v1", "TOGETHER_API_KEY"),
        ("https://API.OpenAI.com/v1", "OPENAI_API_KEY"),
        ("https://acme.openai.azure.com/openai/v1", "AZURE_OPENAI_API_KEY"),
        ("https://anyone.westeurope.cloudapp.azure.com/v1", None),
        ("https://storage.googleapis.com/anyone/v1", None),
        ("https://api.openai.com.llm.example/v1", None),
        ("https://llm.example/api.openai.com/v1", None),
        ("http://localhost:8080/v1", None),
        ("http://api.openai.com/v1", None),
    ],
)
def test_which_key_a_provider_gets(url, variable):
    assert Provider(url).key_variable == variable


def test_a_providers_name_leaves_the_account_out():
    assert provider_name("https://acme-corp.openai.azure.com/openai/v1?key=1") == "azure.com"


@pytest.mark.parametrize(
    "arguments", [("https://me:canary@llm.example/v1",), ("canary",), ("https://llm.example/v1", KEY)]
)
def test_a_secret_in_the_wrong_place_is_refused_without_being_repeated(arguments):
    with pytest.raises(InputError) as refusal:
        Provider(*arguments)
    assert "canary" not in str(refusal.value)


def test_a_gateway_with_a_key_listens_only_on_loopback():
    with pytest.raises(InputError, match="could spend your key"):
        listen("0.0.0.0", 0, holds_a_key=True)
    assert Proxy("live", "http://127.0.0.1:1/v1?key=abc").holds_a_key
    assert not Proxy("live", "http://127.0.0.1:1/v1?api-version=1").holds_a_key


@pytest.mark.parametrize(
    ("host", "status"),
    [("rebound.example:80", 403), ("localhost:1", 200), ("[::1]:1", 200), ("10.0.0.1", 200)],
)
def test_a_name_that_a_web_page_pointed_here_is_refused(tmp_path, host, status):
    with gateway(tmp_path, "mock") as url:
        assert post(url, headers={"host": host}).status == status
