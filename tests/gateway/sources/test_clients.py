"""Ordinary clients and providers, in the ways that they differ from OpenAI's Python library."""

import gzip
import http.client
import signal
import socket
import subprocess
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import brotli
import pytest
from support import ARENA
from support.live import PATIENCE, Play, Post, completion, gateway, post, provider, recorded
from support.protocols import encode, request

from arena_gateway.sources.compression import zstd

COMPRESSORS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}
OFFER = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_compressed_requests_and_replies_are_read(tmp_path, encoding):
    compress, named, body = COMPRESSORS[encoding], {"content-encoding": encoding}, encode(request("chat"))
    with (
        provider(Play(compress(completion().body), headers=named)) as p,
        gateway(tmp_path, "live", upstream=p.url) as url,
    ):
        assert post(url, body=compress(body), headers=named).body == completion().body
        assert post(url, body=b"\xff" * 40, headers=named).status == 400
        bomb = brotli.compress(bytes(2**26), quality=1) if encoding == "br" else compress(bytes(2**26))
        assert post(url, body=bomb, headers=named).status == 413
    assert p.seen[0].body == recorded(tmp_path)[0].request == body
    assert "content-encoding" not in p.seen[0].headers


@pytest.mark.parametrize("in_chunks", [False, True])
def test_an_offer_of_http2_is_declined_and_the_body_read(tmp_path, in_chunks):
    body = encode(request("chat"))
    with gateway(tmp_path, "mock") as url:
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
        for _ in range(2):
            connection.request(
                "POST", "/v1/chat/completions", [body[:9], body[9:]] if in_chunks else body, OFFER
            )
            reply = connection.getresponse()
            assert reply.status == 200 and reply.read()
        connection.close()
        assert post(url, headers=OFFER).status == 200  # with the body in the packet of the headers
    assert [exchange.request for exchange in recorded(tmp_path)] == [body] * 3


def test_a_websocket_is_told_to_fall_back(tmp_path):
    with gateway(tmp_path, "mock") as url:
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=PATIENCE)
        connection.request("GET", "/v1/responses", headers={"connection": "Upgrade", "upgrade": "websocket"})
        assert connection.getresponse().status == 426
        connection.close()


def test_a_base_url_may_lack_its_v1_and_a_header_may_repeat(tmp_path):
    with provider(Play(b"{}")) as p, gateway(tmp_path, "live", upstream=p.url) as url:
        post(url.removesuffix("/v1"), "messages", headers={"anthropic-beta": "one", "Anthropic-Beta": "two"})
    assert (p.seen[0].path, p.seen[0].headers["anthropic-beta"]) == ("/v1/messages", "one, two")


def test_an_upstream_without_its_v1_gets_a_hint(tmp_path, capsys):
    with provider(Play(b"", 404)) as p, gateway(tmp_path, "live", upstream=p.url.removesuffix("/v1")) as url:
        post(url)
    assert "--upstream ends in /v1" in capsys.readouterr().err


def test_a_provider_that_closes_connections_unannounced_loses_no_request(tmp_path):
    with (
        provider(Play(completion().body, cut=True)) as p,
        gateway(tmp_path, "live", upstream=p.url) as url,
        ThreadPoolExecutor(4) as pool,
    ):
        assert set(pool.map(lambda _: post(url).status, range(200))) == {200}
    assert len(p.seen) == 200


def test_a_new_connection_that_breaks_is_not_tried_again(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as rude,
        gateway(tmp_path, "live", upstream=f"http://127.0.0.1:{rude.getsockname()[1]}/v1") as url,
    ):
        client = Post(url)
        rude.accept()[0].close()
        assert client.read().leave().status == 502


def test_a_server_that_is_stopped_keeps_the_request_under_way(tmp_path):
    arrived, ended = threading.Event(), threading.Event()
    with provider(lambda _: (arrived.set(), ended.wait(PATIENCE), completion())[-1]) as p:
        command = [*ARENA, "serve", "--port=0", "--mode=live", f"--upstream={p.url}", f"--out={tmp_path}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
            client = Post(server.stdout.readline().split()[-1])
            arrived.wait(PATIENCE)
            server.send_signal(signal.SIGTERM)
            said = server.stderr.read()
        ended.set()
    assert client.read().leave().status == 503 and "Traceback" not in said
    [exchange] = recorded(tmp_path)
    assert exchange.error == "The gateway was stopped." and exchange.cost > 0
