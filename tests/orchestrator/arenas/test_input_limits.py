"""Each limit on what users write and providers send. Those that take seconds to reach are lowered."""

import json
import resource

import psutil
import pytest
from support.live import SSE, Play, completion, gateway, post, provider, recorded
from support.protocols import USER, answer, calls, request, results

from arena.arenas import limits, load_arena
from arena.environments.repin import Pins, select_frameworks
from arena.errors import InputError
from arena.importing import arena_text
from arena.importing.bfcl import items_of_bfcl
from arena_gateway.sources.connection import LARGEST_BODY

ITEM = {"id": "a", "input": "Hi.", "script": [{"say": "Hello."}]}
HEAD = {"name": "a", "instructions": "Help."}


@pytest.fixture(autouse=True)
def _little_memory():
    """So that a limit which has stopped working fails its test, and not the machine."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**30, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def refusal(folder, content, **files):
    for name, text in {"yaml": content if isinstance(content, str) else json.dumps(content), **files}.items():
        (folder / f"a.{name}").write_text(text)
    with pytest.raises(InputError) as error:
        load_arena(str(folder / "a.yaml"))
    return str(error.value)


def arena(**item):
    return HEAD | {"items": [ITEM | item]}


def tool(schema=None, **result):
    parameters = {"type": "object", "properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": {"0": {}}}
    results = [{"return": "x"} | result]
    return {"name": "t", "description": "T.", "parameters": parameters | (schema or {}), "results": results}


def chain(first, link, length):
    return f"k0: &k0 {first}\n" + "".join(
        f"k{n + 1}: &k{n + 1} {link.replace('*', f'*k{n} ')}\n" for n in range(length)
    )


def definitions(link, length):
    links = {str(n): link({"$ref": f"#/$defs/{n + 1}"}) for n in range(length)}
    return arena(tools=[tool({"$defs": links | {str(length): {"type": "string"}}})])


ROLE = {"name": "r", "description": "R.", "instructions": "Do."}
HOSTILE = {
    "a billion laughs": (chain("[x]", "[*, *, *, *, *, *, *, *, *]", 12), "5,000,000 values"),
    "merge keys": (chain("{a: x}", "{<<: [*, *, *, *, *, *, *, *, *]}", 12), "5,000,000 values"),
    "aliases of a long text": (chain("x" * 100_000, "[*, *, *, *]", 7), "256,000,000 characters"),
    "aliases of a long key": (f"a: &a {'x' * 10**6}\nb: [{'{*a : 1}, ' * 300}]", "256,000,000 characters"),
    "nesting": ("- " * 100_000, "nested more than 64 deep"),
    "nesting by aliases": (chain("x", "[" * 50 + "*" + "]" * 50, 40), "nested more than 64 deep"),
    "times of a step": (arena(script=[{"hang": True, "times": 1001}]), "less than or equal to 1000"),
    "times in a script": (arena(script=[{"hang": True, "times": 1000}] * 11), "10,000 steps"),
    "times of a long step": (arena(script=[{"say": "x" * 300_000, "times": 1000}]), "256,000,000 characters"),
    "times of a result": (arena(tools=[tool(times=100_001)]), "less than or equal to 100000"),
    "a long result": (arena(tools=[tool(times=100_000, **{"return": "x" * 41})]), "4,000,000 characters"),
    "many long results": (
        arena() | {"tools": [tool(times=100_000, **{"return": "x" * 40})] * 70},
        "256,000,000 characters",
    ),
    "values of an item": (
        "items: [{a: &a [" + "1, " * 500 + "], script: [" + "*a, " * 500 + "]}]",
        "items[0]: an item, or the rest of an arena, may hold up to 250,000 values",
    ),
    "tools": (arena(tools=["search"] * 1001), "1,000 tools"),
    "roles": (arena(roles=[ROLE] * 101), "100 roles"),
    "a $ref to itself": (
        arena(tools=[tool({"$defs": {"0": {"$ref": "#/$defs/0"}}})]),
        "leads only to itself",
    ),
    "a $ref to a property": (arena(tools=[tool({"$defs": {"0": {"$ref": "#/properties/a"}}})]), "own $defs"),
    "$refs that double": (definitions(lambda ref: {"anyOf": [ref, ref]}, 40), "1,000,000 characters"),
    "$refs that nest": (definitions(lambda ref: {"not": ref}, 70), "nested more than 64 deep"),
    "a chain of $refs": (definitions(lambda ref: ref, 600), "nested too deeply"),
}


@pytest.mark.parametrize("case", HOSTILE)
def test_an_arena_file_past_a_limit_is_refused(tmp_path, case):
    content, message = HOSTILE[case]
    assert message in refusal(tmp_path, content)


ROWS = {
    "a deep line": ("jsonl", '{"input": ' + "[" * 70 + "]" * 70 + "}", "a.jsonl:1: nested more than 64"),
    "a deeper line": ("jsonl", "[" * 100_000, "a.jsonl:1: nested more than 64"),
    "a deep cell": ("csv", "input,script\nHi," + "[" * 70 + "]" * 70, "a.csv:2: nested more than 64"),
    "a long line": ("jsonl", "\n" + "[]," * 400, "a.jsonl:2: a line may have up to 1,000"),
    "a long cell": ("csv", 'input\n"' + "line\n" * 300 + '"', "a.csv:2: a cell may have up to 1,000"),
    "columns": ("csv", "input" + "," * 20_000, "20,000 columns"),
    "values": ("jsonl", f"{[0] * 200}\n" * 3, "a.jsonl:3: the file holds more than 500 values"),
    "blank lines": ("csv", "input" + "\n" * 501, "more than 500 lines"),
}


@pytest.mark.parametrize("case", ROWS)
def test_a_file_of_items_past_a_limit_is_refused(tmp_path, monkeypatch, case):
    kind, text, message = ROWS[case]
    monkeypatch.setattr(limits, "MOST_VALUES", 500)
    if "long" in case:
        monkeypatch.setattr(limits, "LONGEST_LINE", 1000)
    assert message in refusal(tmp_path, HEAD | {"items": f"a.{kind}"}, **{kind: text})


def test_the_number_of_items_is_limited_wherever_they_come_from(tmp_path, monkeypatch):
    assert limits.MOST_ITEMS >= 100_000
    monkeypatch.setattr(limits, "MOST_ITEMS", 2)
    items = [ITEM | {"id": name} for name in "abc"]
    (tmp_path / "two.yaml").write_text(arena_text(HEAD, items[:2], print))
    assert len(load_arena(str(tmp_path / "two.yaml")).items) == 2
    assert "items: an arena may have up to" in refusal(tmp_path, HEAD | {"items": items})
    assert "a.csv:4: an arena may" in refusal(tmp_path, HEAD | {"items": "a.csv"}, csv="input\na\nb\nc\n")
    with pytest.raises(InputError, match="up to 2 items"):
        arena_text(HEAD, items, print)


def test_many_faults_get_a_short_message(tmp_path):
    lines = refusal(tmp_path, HEAD | {"items": [{"x" * 1000: 1}] * 500}).splitlines()
    assert (len(lines), lines[-1]) == (21, "and more") and max(map(len, lines)) <= 1000


READERS = {
    "a.yaml": lambda path: load_arena(str(path)),
    "irrelevance.json": lambda path: list(items_of_bfcl(path, print)),
    "uv.lock": lambda path: select_frameworks(["vanilla"], Pins(lock=path)),
}


@pytest.mark.parametrize("name", READERS)
def test_a_file_with_no_end_is_refused(tmp_path, name):
    (tmp_path / name).symlink_to("/dev/zero")
    with pytest.raises(InputError, match="larger than 64 MiB"):
        READERS[name](tmp_path / name)


def test_bfcl_files_are_limited_together_and_so_is_what_an_import_writes(tmp_path, monkeypatch):
    for name in "ab":
        with (tmp_path / f"{name}.json").open("wb") as file:
            file.truncate(40 * 2**20)
    with pytest.raises(InputError, match="larger than 64 MiB"):
        list(items_of_bfcl(tmp_path, print))
    monkeypatch.setattr(limits, "LARGEST_FILE", 2**20)
    with pytest.raises(InputError, match="up to 1 MiB"):
        arena_text(HEAD, [ITEM | {"input": "x" * 2**20}], print)


@pytest.mark.parametrize("keyword", ["$ref", "$dynamicRef"])
def test_no_schema_is_fetched(tmp_path, monkeypatch, keyword):
    fetched, said = [], []
    monkeypatch.setattr("urllib.request.urlopen", fetched.append)
    properties = {"a": {keyword: (tmp_path / "schema.json").as_uri()}}
    assert "own $defs" in refusal(tmp_path, arena(tools=[tool({"properties": properties}, when={"a": 1})]))
    function = {"name": "f", "parameters": {"type": "dict", "properties": properties}}
    task = {"id": "t", "question": [[{"role": "user", "content": "Hi."}]], "function": [function]}
    (tmp_path / "possible_answer").mkdir()
    (tmp_path / "b.json").write_text(json.dumps(task))
    (tmp_path / "possible_answer/b.json").write_text('{"id": "t", "ground_truth": [{"f": {"a": [1]}}]}')
    assert list(items_of_bfcl(tmp_path / "b.json", said.append)) == [] == fetched
    assert "own $defs" in said[0]


def test_a_request_is_limited_in_size_and_depth(tmp_path):
    with gateway(tmp_path, "mock") as url:
        assert post(url, body=b" " * (LARGEST_BODY + 1)).status == 413
        for depth, status in ((199, 200), (200, 400), (100_000, 400)):
            body = json.dumps(request("chat", more="?")).replace('"?"', "[" * depth + "]" * depth)
            assert post(url, body=body.encode()).status == status


def test_a_batch_of_many_calls_is_checked_against_its_results():
    ids = list(map(str, range(5000)))
    conversation = [USER, *calls("chat", *ids), *results("chat", *reversed(ids[1:]))]
    assert b"These have none: 0" in answer("chat", request("chat", conversation)).response


@pytest.mark.parametrize(
    ("limit", "message"), [("LONGEST_REPLY", "longer than"), ("MOST_CHUNKS", "100 chunks")]
)
def test_a_providers_stream_is_cut_at_its_limit(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(f"arena_gateway.sources.live.relay.{limit}", 100)
    with provider(Play([b":\n"] * 101, headers=SSE)) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        assert not post(url).complete
    [exchange] = recorded(tmp_path)
    assert (exchange.kind, exchange.ending) == ("fault", "cut") and message in exchange.error


def test_a_replay_miss_compares_only_so_much(tmp_path):
    def asking(word):
        return request("chat", [{"role": "user", "content": "Same. " * 3000 + f"{word}. " * 3000}])

    with provider(completion()) as p, gateway(tmp_path / "a", "live", upstream=p.url) as url:
        post(url, body=asking("Red"))
    with gateway(tmp_path / "b", "replay", recording=tmp_path / "a") as url:
        error = post(url, body=asking("Blue")).error
    assert "\n Same. \n-Red. \n" in error and "Only 2,000 lines were compared" in error
