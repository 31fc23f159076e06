"""A cap binds: over requests in flight, stops, kills and resumes."""

import itertools
import subprocess
import threading

import pytest
from support import ARENA, arena
from support.live import PATIENCE, Post, completion, gateway, live, post, provider, says, spoken
from support.protocols import request

from arena.store import read_run
from arena_gateway.conversation import Call, Reply

RUN = ["run", "--runtime=local", "--framework=vanilla", "--arena=tool_use"]
DEAR = {"prompt_tokens": 1_000_000, "completion_tokens": 1}  # $0.40 on gpt-4.1-mini


def spent(folder):
    with read_run(folder) as store:
        return store.manifest.spent


def test_requests_in_flight_pass_the_spending_cap_by_at_most_one(tmp_path):
    with provider(completion(**DEAR)) as p, gateway(tmp_path, "live", upstream=p.url, max_cost=1) as url:
        replies = [client.read().leave() for client in [Post(url) for _ in range(30)]]
    assert len(p.seen) == [reply.status for reply in replies].count(200) == 3


def test_far_below_the_cap_requests_go_side_by_side(tmp_path):
    together, numbers = threading.Barrier(5, timeout=PATIENCE), itertools.count()

    def model(_):
        if next(numbers):
            together.wait()
        return completion()

    with provider(model) as p, gateway(tmp_path, "live", upstream=p.url, max_cost=1) as url:
        assert {client.read().leave().status for client in [Post(url) for _ in range(6)]} == {200}


def test_a_cap_that_cannot_bind_refuses_and_a_price_mends_it(tmp_path):
    asking, reply = request("chat", model="own"), completion(model="own", **DEAR)
    for price, sent, last_error in (([], 1, "--price"), (["0.4,1"], 3, "spending cap")):
        options = {"max_cost": 1, "price": price}
        with provider(reply) as p, gateway(tmp_path / str(sent), "live", upstream=p.url, **options) as url:
            replies = [client.read().leave() for client in [Post(url, body=asking) for _ in range(5)]]
        assert len(p.seen) == sent and all(last_error in each.error for each in replies if each.status != 200)


def test_a_stream_that_hides_its_reasoning_ends_a_capped_run(tmp_path):
    with provider(says("Hi.")) as p, gateway(tmp_path, "live", upstream=p.url, max_cost=1) as url:
        replies = [post(url, body=request("chat", model="gpt-5", stream=True)) for _ in range(2)]
    assert replies[0].status == 200 and "include_usage" in replies[1].error


def test_a_run_charges_what_it_spent_before_it_had_a_price(tmp_path):
    with provider(completion(model="own", **DEAR)) as p:
        refused = arena(*RUN, *live(p), "--model=own", "--max-cost=1", "--out", tmp_path, expect=1)
        resume = ["run", "--resume", tmp_path, "--upstream", p.url]
        assert "--price" in refused.stderr and "--price" in arena(*resume, expect=1).stderr
        assert len(p.seen) == 1
        assert "spending cap of $1 is reached" in arena(*resume, "--price=0.4,0", expect=1).stderr
    assert len(p.seen) == 3 and spent(tmp_path).dollars == pytest.approx(1.2)


def test_a_kill_forgets_no_request_that_was_under_way(tmp_path):
    numbers, busy, killed = itertools.count(), threading.Semaphore(0), threading.Event()

    def never_done(seen):
        if (number := next(numbers)) >= 5 and not killed.is_set():
            busy.release()
            killed.wait(PATIENCE)
        return spoken(
            "chat", seen.body, Reply(calls=[Call("calculator", '{"expression":"1"}', f"c{number}")])
        )

    with provider(never_done) as p:
        options = [*live(p), "--max-requests=12", "--workers=3", f"--out={tmp_path}"]
        with subprocess.Popen([*ARENA, *RUN, *options], stdout=subprocess.DEVNULL) as run:
            assert all(busy.acquire(timeout=3 * PATIENCE) for _ in range(3))
            run.kill()
        killed.set()
        assert spent(tmp_path).requests == len(p.seen) == 8
        for _ in range(2):
            done = arena("run", "--resume", tmp_path, "--upstream", p.url, expect=1)
    assert len(p.seen) == 12 and "request cap of 12" in done.stderr


@pytest.mark.parametrize(
    "option", ["--max-cost=inf", "--max-cost=nan", "--price=1", "--price=1,nan", "--price=-1,1"]
)
def test_a_cap_or_a_price_that_is_no_amount_is_refused(tmp_path, option):
    options = ["--mode=live", "--upstream=http://127.0.0.1:1/v1", "--model=m", "--out", tmp_path / "run"]
    assert option.partition("=")[0] in arena(*RUN, *options, option, expect=2).stderr
    assert not (tmp_path / "run").exists()
