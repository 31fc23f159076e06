"""No key reaches a host that it is not for, a wrapped program, or a stored file."""

import itertools
import json
import os
import random
import sys

import pytest
from support import arena, write
from support.live import Play, bytes_under, provider, says
from support.protocols import request

from arena.providers.known import KEY_VARIABLES
from arena_gateway.protocols import PROTOCOLS

# It sends every variable that it can see, so a key that reached it would reach the provider too.
NOSY = """
    import json, os, sys, urllib.error, urllib.request
    print(dict(os.environ))
    for path, body in json.loads(sys.argv[1]):
        keys = {name: value for name, value in sorted(os.environ.items()) if "KEY" in name or "TOKEN" in name}
        sent = json.dumps(body | {"metadata": keys}).encode()
        signed = {"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
        try:
            url = os.environ["OPENAI_BASE_URL"] + path
            reply = urllib.request.urlopen(urllib.request.Request(url, sent, signed))
        except urllib.error.HTTPError as error:
            reply = error
        print(reply.headers, reply.read())
    """


class World:
    """An environment full of keys, of which `--key-env` may name one, and a provider that repeats them."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        names = [*self.random.sample(sorted(KEY_VARIABLES), 6), "OPENAI_API_KEY", "ANTHROPIC_API_KEY"]
        self.named = [None, "OWN_KEY", self.random.choice(names)][seed % 3]
        self.keys = {
            name: f"sk-canary{self.random.getrandbits(96):x}" for name in [*names, self.named] if name
        }
        self.variables = {"PATH": os.environ["PATH"], "HOME": str(folder), "COPY_KEY": self.keys[names[0]]}
        self.variables |= self.keys | {"WIREARENA_CACHE": str(folder.parent / "cache")}
        self.protocols = [self.random.choice(list(PROTOCOLS)) for _ in range(4)]
        self.key_option = [f"--key-env={self.named}"] if self.named else []
        self._requests = itertools.count()

    def tell_tale(self, seen):
        if next(self._requests) % 3 == 1:
            told = json.dumps({"error": {"message": str(seen.headers)}}).encode()
            return Play(told, 400, {"x-request-id": seen.headers.get("authorization", "none")})
        return says("10063")(seen)

    def arena(self, *arguments, expect=None):
        done = arena(*arguments, expect=expect, env=self.variables, cwd=self.folder)
        assert "canary" not in done.stdout + done.stderr
        return done

    def check(self, upstream):
        assert upstream.seen and b"canary" not in bytes_under(self.folder)
        for seen in upstream.seen:
            arrived = {name for name, key in self.keys.items() if key in f"{seen}"}
            assert arrived == {self.named} - {None}


@pytest.mark.parametrize("seed", range(3))
def test_under_wrap_in_every_mode(tmp_path, seed):
    world = World(seed, tmp_path)
    requests = [
        (PROTOCOLS[name].PATH, request(name, stream=world.random.random() < 0.5)) for name in world.protocols
    ]
    program = ["--", sys.executable, write(tmp_path / "nosy.py", NOSY), json.dumps(requests)]
    with provider(world.tell_tale) as p:
        world.arena(
            "wrap", "--mode=live", f"--upstream={p.url}", *world.key_option, "--out=tape", *program, expect=0
        )
    world.variables.pop("OWN_KEY", None)  # without --key-env, nothing says that it is a key
    world.arena("wrap", "--out=mock", *program, expect=0)
    assert (
        "not-a-real-key"
        in world.arena("wrap", "--mode=replay", "--from=tape", "--out=again", *program).stdout
    )
    world.check(p)


@pytest.mark.parametrize("seed", range(3, 6))
def test_in_a_run_and_its_resumes(tmp_path, seed):
    world = World(seed, tmp_path)
    run = ["run", "--runtime=local", "--framework=vanilla", "--arena=tool_use", "--model=gpt-4.1-mini"]
    run += [f"--protocol={world.protocols[0]}", world.random.choice(["--stream", "--no-stream"])]
    with provider(world.tell_tale) as p, provider(world.tell_tale) as other:
        world.arena(
            *run, "--mode=live", f"--upstream={p.url}", *world.key_option, "--max-requests=3", "--out=run"
        )
        resume = ["run", "--resume=run", "--max-requests=9"]
        assert "another --upstream" in world.arena(*resume, f"--upstream={other.url}", expect=2).stderr
        world.arena(*resume, f"--upstream={p.url}")
    assert len(p.seen) == 9 and other.seen == []
    world.arena("run", "--runtime=local", "--mode=replay", "--from=run", "--out=again", expect=0)
    world.check(p)
