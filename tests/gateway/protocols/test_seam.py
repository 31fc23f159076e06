"""A protocol is one package: shared code names none, and serves any that is registered."""

import ast
import http.client
import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support.live import KEY, Play, bytes_under, gateway, provider, recorded

import arena
import arena_gateway
import arena_worker
from arena.errors import InputError
from arena.frameworks import load_framework
from arena.own_agent.environment import overrides
from arena_gateway.conversation import ApiError, Message, Meter, Prompt, Reading, Reply
from arena_gateway.protocols import PROTOCOLS, ROUTES, Protocol, register
from arena_gateway.protocols.openai import OpenAIRoute
from arena_gateway.protocols.openai.tokens import OpenAITokens
from arena_gateway.protocols.reading import load

OWN_PACKAGES = (*PROTOCOLS, "openai")
EXEMPT = (
    "arena/importing/chats.py",  # its files have a key of that name
    "arena_worker/frameworks/",
    "arena/store/format1.py",  # fills in what an older format left out, for the protocols that it had
    *(f"arena_gateway/protocols/{name}/" for name in OWN_PACKAGES),
)
# The defaults of two formats, which stored runs and adapters rely on whichever protocol is the default.
FIXED_DEFAULTS = {("arena/records/keys.py", "chat"), ("arena_worker/job.py", "chat")}
WIRE_WORDS = re.compile(
    r"finish_reason|stop_reason|previous_response|thread_not_found|tool_call_id|tool_use_id|function_call"
    r"|partial_json|anthropic-|/chat/completions|/v1/(messages|responses)"
)


def mentions(source):
    """The texts and imports, outside docstrings, that know a protocol."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    own = tuple(f"arena_gateway.protocols.{name}." for name in OWN_PACKAGES)
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and node not in docstrings:
            text = node.value if isinstance(node.value, str) else node.value.decode("latin-1")
            if text in PROTOCOLS or WIRE_WORDS.search(text):
                yield text
        elif isinstance(node, ast.ImportFrom):
            yield from (each.name for each in node.names if f"{node.module}.{each.name}.".startswith(own))


def test_shared_code_names_no_protocol():
    found = set()
    for package in (arena, arena_gateway, arena_worker):
        root = Path(package.__file__).parent
        for path in root.rglob("*.py"):
            name = path.relative_to(root.parent).as_posix()
            if not name.startswith(EXEMPT) and name != "arena_gateway/protocols/__init__.py":
                found |= {(name, text) for text in mentions(path.read_text("utf-8"))}
    assert found == FIXED_DEFAULTS


@pytest.mark.parametrize(
    "source",
    [
        'protocol == "messages"',
        'b"previous_response_not_found" in body',
        "from arena_gateway.protocols import chat",
        "from arena_gateway.protocols.openai.rules import check_format",
    ],
)
def test_each_way_of_naming_a_protocol_is_seen(source):
    assert list(mentions(source))


class Line(str):
    def encode(self):
        return super().encode() + b"\n"


class Toy(Protocol):
    """Has its model and its choice of a stream in the URL, and streams lines of JSON."""

    NAME, PATH, HOME, DEFAULT_MODEL = "toy", "/toys", "https://api.openai.com", "gpt-4.1-mini"
    KEY_VARIABLE, URL_VARIABLES, CREDENTIAL_HEADERS = "TOY_KEY", {"TOY_URL": "/toys"}, ("x-toy-key",)
    REQUEST_ID_HEADER, STREAM_TYPE, CONVERSATION_FIELDS = "x-request-id", "application/jsonl", {"ask"}
    PROVIDER, tokens = "toy", OpenAITokens()

    def serves(self, path):
        return re.fullmatch(r"/toys/[\w.-]+:(say|stream)", path) is not None

    def upstream_path(self, path):
        return path

    def sign(self, key, url, body):
        return {"x-toy-key": key}

    def form_for_matching(self, request, path):
        return request | {"path": path}

    def parse(self, body, path=""):
        model, _, verb = path.removeprefix("/toys/").partition(":")
        asked = [Message("user", load(body)["ask"])]
        return Prompt(protocol=self.NAME, model=model, messages=asked, stream=verb == "stream")

    def read_reply(self, body):
        words = [load(line)["said"] for line in body.splitlines()]
        return Reading(reply=Reply(" ".join(words)), complete=True)

    def render(self, turn):
        return json.dumps({"said": turn.reply.text, "model": turn.prompt.model}).encode()

    def stream(self, turn):
        return [Line(json.dumps({"said": word})) for word in turn.reply.text.split()]

    def render_error(self, error):
        return json.dumps({"oops": error.message}).encode()

    def provider_error(self, status):
        return ApiError("Broken.", status=status)

    def request_id(self, seed=None):
        return "id"

    new_reply_id = call_id = request_id
    validate = check_reasoning = why_no_form = stream_error = named_error = lambda *_: None


class Vectors(OpenAIRoute):
    NAME, PATH, USAGE_FLAVOR = "vectors", "/vectors", "embeddings"

    def read_reply(self, body):
        return Reading(complete=True, meters=[Meter(self.NAME, load(body)["usage"])])


@pytest.fixture
def _toys():
    register(Toy(), Vectors())
    yield
    del ROUTES["toy"], PROTOCOLS["toy"], ROUTES["vectors"]


def send(url, path, body, headers=()):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=20)
    connection.request("POST", path, json.dumps(body), dict(headers))
    with connection.getresponse() as response:
        found = response.status, response.headers["content-type"], response.read()
    connection.close()
    return found


@pytest.mark.usefixtures("_toys")
def test_a_registered_protocol_is_mocked(tmp_path):
    with gateway(tmp_path / "run", "mock") as url:
        _, _, whole = send(url, "/toys/small:say", {"ask": f"Is it {KEY}?"}, {"x-toy-key": KEY})
        _, framing, lines = send(url, "/toys/small:stream", {"ask": "Well?"})
    assert json.loads(whole)["model"] == "small" and framing == "application/jsonl"
    assert Toy().read_reply(lines).reply.text == json.loads(whole)["said"]
    assert [(each.protocol, each.kind) for each in recorded(tmp_path / "run")] == [("toy", "turn")] * 2
    assert KEY.encode() not in recorded(tmp_path / "run")[0].request
    assert overrides("http://127.0.0.1:1")["TOY_URL"] == "http://127.0.0.1:1/toys"


@pytest.mark.usefixtures("_toys")
def test_a_registered_protocol_is_relayed_and_replayed_by_its_url(tmp_path, monkeypatch):
    monkeypatch.setenv("TOY_KEY", KEY)
    with (
        provider(Play(b'{"said":"Yes."}')) as p,
        gateway(tmp_path / "tape", "live", upstream=p.url, key_env="TOY_KEY") as url,
    ):
        send(url, "/toys/small:say", {"ask": "Well?"}, {"x-toy-key": "the client's"})
    assert (p.seen[0].path, p.seen[0].headers["x-toy-key"]) == ("/v1/toys/small:say", KEY)
    assert KEY.encode() not in bytes_under(tmp_path / "tape")
    with gateway(tmp_path / "again", "replay", tmp_path / "tape") as url:
        assert b"not in the recording" in send(url, "/toys/large:say", {"ask": "Well?"})[2]
        assert send(url, "/toys/small:say", {"ask": "Well?"})[2] == b'{"said":"Yes."}'


@pytest.mark.usefixtures("_toys")
def test_a_route_that_is_no_chat_is_relayed_billed_and_replayed(tmp_path):
    asked, body = {"model": "text-embedding-3-small"}, b'{"usage":{"prompt_tokens":1000000}}'
    priced = {"price": ["text-embedding-3-small=0.02,0"]}
    with provider(Play(body)) as p, gateway(tmp_path / "tape", "live", upstream=p.url, **priced) as url:
        send(url, "/v1/vectors", asked)
    [exchange] = recorded(tmp_path / "tape")
    assert exchange.answered and exchange.usage.prompt == 1_000_000 and exchange.cost == 0.02
    with gateway(tmp_path / "again", "replay", tmp_path / "tape") as url:
        assert send(url, "/v1/vectors", asked)[2] == body
    with gateway(tmp_path / "mock", "mock") as url:
        assert b"no reply for POST /v1/vectors" in send(url, "/v1/vectors", asked)[2]


@pytest.mark.parametrize(
    ("listed", "cause"), [('["gemini"]', "Unknown protocol 'gemini'"), ("[]", "needs one")]
)
def test_a_framework_must_declare_known_protocols(tmp_path, listed, cause):
    (tmp_path / "framework.toml").write_text(f'title = "T"\nrequirements = []\nprotocols = {listed}\n')
    with pytest.raises(InputError, match=f"framework.toml: .*{cause}"):
        load_framework(str(tmp_path))


def test_help_loads_the_protocols_only_where_it_lists_them():
    def help_of(*arguments):
        command = [sys.executable, "-X", "importtime", "-m", "arena", *arguments, "--help"]
        return subprocess.run(command, capture_output=True, text=True, check=True)

    assert "arena_gateway.protocols" not in help_of().stderr
    assert "|".join([*PROTOCOLS, "own", "compared", "all"]) in help_of("run").stdout
