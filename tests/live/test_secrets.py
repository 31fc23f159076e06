import json
from urllib.parse import quote

import pytest
from live_support import KEY, SSE, Play, bytes_under, completion, gateway, post, provider, recorded, says
from protocol_support import request

from arena.errors import InputError
from arena.modes.upstreams import Provider
from arena.standalone import listen
from arena_gateway.redaction import Masker, provider_name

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
    with provider(says("Hi.")) as p, gateway(tmp_path, "live", upstream=p.url) as url:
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
    if holder == "gateway":
        monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def echo(seen):
        escaped = KEY.replace("/", "\\/")
        message = f"{seen.path} {seen.headers['authorization']} {quote(KEY, safe='')} {escaped}"
        headers = {"set-cookie": "id=canary", "openai-organization": "org-canary", "x-request-id": KEY}
        return Play(f'{{"error":{{"message":"{message}"}}}}'.encode(), 401, headers)

    own = {"authorization": f"Bearer {KEY}", "cookie": "id=canary", "openai-project": "proj-canary"}
    with provider(echo) as p:
        upstream = p.url.replace("/v1", f"/accounts/{account}/v1?api-version=2025-01-01&key={in_query}")
        with gateway(tmp_path, "live", upstream=upstream) as url:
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
    with provider(lambda _: unplayed.pop(0)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        assert {post(url).body for _ in plays} == {completion(STARS).body}
        assert post(url).body == body[:start] + STARS[1:].encode()
    assert b"canary" not in bytes_under(tmp_path)


def test_a_key_that_is_spelled_out_over_events_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with provider(says(f"It is {KEY}.")) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        post(url, body=request("chat", stream=True))
    assert recorded(tmp_path)[0].reply.text == f"It is {STARS}."
    assert b"canary" not in bytes_under(tmp_path) and KEY[-6:].encode() not in bytes_under(tmp_path)


def test_a_local_servers_stand_in_key_is_an_ordinary_word():
    assert Masker(["ollama", "anything", ""]).mask(b"ollama, or anything") == b"ollama, or anything"


@pytest.mark.parametrize(
    ("url", "variable"),
    [
        ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
        ("https://llm.example/v1", "OPENAI_API_KEY"),
        ("http://localhost:8080/v1", "OPENAI_API_KEY"),
        ("http://llm.example/v1", None),
        ("http://api.openai.com/v1", None),
    ],
)
def test_which_key_a_provider_gets(url, variable):
    assert Provider(url).variable_for("chat") == variable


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
