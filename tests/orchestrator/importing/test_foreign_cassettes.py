import base64
import gzip
import json

import pytest
import yaml
from support import arena, trials_of
from support.cassettes import playing
from support.live import completion, post
from support.protocols import cassette_traffic, request

from arena.errors import InputError
from arena.importing.foreign_cassettes import exchanges_in
from arena.recordings import cassette_reader, cassette_writer

KEY = "sk-canary-0123456789abcdef"
URL = f"https://api.openai.com/v1/chat/completions?api-key={KEY}"
BODY, REPLY = json.dumps(request("chat")), completion("17.").body
SENT = {"Authorization": f"Bearer {KEY}", "Cookie": "session=canary-cookie-0123456789"}
GIVEN = {"Content-Type": "application/json", "Content-Encoding": "gzip", "Set-Cookie": "a=canary-0123456789"}


def of_vcrpy(url):
    asked = {"method": "POST", "uri": url, "body": BODY, "headers": {n: [v] for n, v in SENT.items()}}
    given = {"body": {"string": gzip.compress(REPLY)}, "headers": {n: [v] for n, v in GIVEN.items()}}
    return {"request": asked, "response": given | {"status": {"code": 200, "message": "OK"}}}


def of_har(url):
    sent, given = ([{"name": n, "value": v} for n, v in each.items()] for each in (SENT, GIVEN))
    content = {"mimeType": "application/json", "encoding": "base64", "text": base64.b64encode(REPLY).decode()}
    return {
        "request": {"method": "POST", "url": url, "headers": sent, "postData": {"text": BODY}},
        "response": {"status": 200, "headers": given, "content": content},
    }


URLS = [URL, "https://telemetry.example.com/events"]
FILES = {
    "vcrpy": yaml.dump({"interactions": list(map(of_vcrpy, URLS)), "version": 1}),
    "har": json.dumps({"log": {"entries": list(map(of_har, URLS))}}),
}


@pytest.mark.parametrize("kind", FILES)
def test_it_replays_and_brings_no_secret(tmp_path, kind):
    (tmp_path / "theirs").write_text(FILES[kind])
    done = arena("import", "cassette", tmp_path / "theirs", "--out", tmp_path / "c.yaml")
    assert "Left out the requests to example.com" in done.stderr
    assert "canary" not in (tmp_path / "c.yaml").read_text()
    with playing(tmp_path / "c.yaml") as url:
        assert json.loads(post(url).body) == json.loads(REPLY)
    assert [trial["cost"] for trial in trials_of(tmp_path / "c.yaml")] == pytest.approx([0.00056])


def test_a_tag_runs_no_code(tmp_path):
    (tmp_path / "theirs").write_text(f"interactions: !!python/object/apply:os.mkdir ['{tmp_path}/made']")
    with pytest.raises(InputError, match="theirs"):
        exchanges_in(tmp_path / "theirs", print)
    assert not (tmp_path / "made").exists()


@pytest.mark.outside_data
def test_real_cassettes_import_with_their_conversations_and_cost(tmp_path, outside_data):
    paths = [each for each in (outside_data / "vcr-cassettes").glob("*.yaml") if "bedrock" not in each.name]
    chats = [each["cassette"] for each in cassette_traffic(outside_data)]
    requests = [*chats, *["azure-embeddings.yaml"] * 4]
    assert len(paths) == 7
    for path in paths:
        cassette_writer.write(ours := tmp_path / path.name, exchanges_in(path, print))
        assert "canary" not in ours.read_text("utf-8")
        assert len(cassette_reader.read(ours)) == requests.count(path.name)
        [trial] = trials_of(ours)
        assert trial["cost"] > 0, path.name
        assert ("Conversations" in arena("report", ours).stdout) == (path.name in chats)
