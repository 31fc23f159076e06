"""What a recording gateway adds to a call, beside the least that FastAPI and aiohttp can add.

All load goes to loopback servers that this script starts, and is bounded in count and time.
"""

import argparse
import asyncio
import contextlib
import json
import signal
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from itertools import chain, count
from pathlib import Path
from statistics import median

import aiohttp
import uvloop
from fastapi import FastAPI, Request, Response
from servers import Server, announce_and_serve, started

from arena.store import read_run

ROUTE = "/chat/completions"
SLOW_SECONDS = 0.1
ROUNDS = 5
JSON = {"content-type": "application/json"}
BODY = json.dumps(
    {"model": "gpt-4.1-mini", "messages": [{"role": "user", "content": "%d" + " word" * 400}]}
).encode()
REPLY = (
    b'{"id":"chatcmpl-1","model":"gpt-4.1-mini","choices":[{"index":0,"finish_reason":"stop","message":'
    b'{"role":"assistant","content":"Done."}}],"usage":{"prompt_tokens":%d,"completion_tokens":2}}'
)


def provider_app() -> FastAPI:
    app, numbers = FastAPI(), count(400)  # no two replies have the same usage, as with a real model

    async def reply(request: Request) -> Response:
        await request.body()
        if "x-slow" in request.headers:
            await asyncio.sleep(SLOW_SECONDS)
        return Response(REPLY % next(numbers), headers=JSON)

    app.add_route(f"/v1{ROUTE}", reply, ["POST"])
    return app


def floor_app(upstream: str) -> FastAPI:
    """Forwards bytes, and reads and records nothing."""

    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as app.state.session:
            yield

    app = FastAPI(lifespan=lifespan)

    @app.post(f"/v1{ROUTE}")
    async def forward(request: Request) -> Response:
        headers = JSON | {"x-slow": "1"} if "x-slow" in request.headers else JSON
        async with app.state.session.post(
            upstream + ROUTE, data=await request.body(), headers=headers
        ) as reply:
            return Response(await reply.read(), reply.status, JSON)

    return app


async def call(server: Server, session: aiohttp.ClientSession, headers: dict[str, str]) -> float:
    began = time.perf_counter()
    body = BODY % server.sent
    async with session.post(server.url + ROUTE, data=body, headers=headers, raise_for_status=True) as reply:
        await reply.read()
    server.sent += 1
    return time.perf_counter() - began


async def load(
    server: Server,
    session: aiohttp.ClientSession,
    connections: int,
    each: int,
    headers: dict[str, str] = JSON,
) -> list[float]:
    async def connection() -> list[float]:
        return [await call(server, session, headers) for _ in range(each)]

    return list(chain.from_iterable(await asyncio.gather(*(connection() for _ in range(connections)))))


async def added_latency(session: aiohttp.ClientSession, targets: dict[str, Server], calls: int) -> None:
    times: dict[str, list[float]] = {name: [] for name in targets}
    for _ in range(ROUNDS):  # in turn, so that a change in the machine's load falls on all alike
        for name, target in targets.items():
            times[name] += await load(target, session, 1, calls // ROUNDS)
    direct, floor, gateway = (1000 * median(each) for each in times.values())
    print(f"One connection: direct {direct:.2f} ms at the median")
    added = f"floor {floor - direct:.2f} ms, gateway {gateway - direct:.2f} ms"
    print(f"  added: {added} ({(gateway - direct) / (floor - direct):.2f} times the floor)")


async def throughput(session: aiohttp.ClientSession, proxies: list[Server], calls: int) -> None:
    before = [(proxy.sent, proxy.cpu_seconds()) for proxy in proxies]
    for _ in range(ROUNDS):
        for proxy in proxies:
            await load(proxy, session, 32, max(1, calls // ROUNDS // 32))
    await asyncio.sleep(0.5)  # the gateway's last write is part of its cost
    floor, gateway = (
        (proxy.sent - sent) / (proxy.cpu_seconds() - cpu)
        for proxy, (sent, cpu) in zip(proxies, before, strict=True)
    )
    print("32 connections, requests per CPU second of the proxy:")
    print(
        f"  floor {floor:,.0f}, gateway {gateway:,.0f} ({gateway / floor:.2f} of the floor; the goal is 0.45)"
    )


async def slow_connections(session: aiohttp.ClientSession, targets: dict[str, Server]) -> None:
    print(f"256 connections to a provider that takes {SLOW_SECONDS * 1000:.0f} ms:")
    for name, target in targets.items():
        began = time.perf_counter()
        times = await load(target, session, 256, 12, JSON | {"x-slow": "1"})
        rate = len(times) / (time.perf_counter() - began)
        print(f"  {name}: {rate:,.0f} requests a second, median {1000 * median(times):.0f} ms")


async def measure(targets: dict[str, Server], calls: int) -> None:
    async with (
        asyncio.timeout(600),
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session,
    ):
        for target in targets.values():
            await load(target, session, 4, 25)
        await added_latency(session, targets, calls)
        await throughput(session, [targets["floor"], targets["gateway"]], 4 * calls)
        await slow_connections(session, targets)


def main(calls: int) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers end with us
    with tempfile.TemporaryDirectory() as folder:
        recording = ["-m", "arena", "serve", "--port=0", "--mode=live", f"--out={folder}", "--upstream"]
        with (
            started(__file__, "--be=provider") as direct,
            started(__file__, "--be=floor", f"--port={direct.port}") as floor,
            started(*recording, direct.url) as gateway,
        ):
            uvloop.run(measure({"direct": direct, "floor": floor, "gateway": gateway}, calls))
        with read_run(Path(folder)) as store:
            kept = sum(exchange.answered and exchange.cost is not None for exchange in store.exchanges())
    print(f"Recorded and priced: {kept:,} of {gateway.sent:,}")
    sys.exit(kept != gateway.sent)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000, help="for each latency figure")
    parser.add_argument("--be", choices=["provider", "floor"], help=argparse.SUPPRESS)
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.be is None:
        main(options.calls)
    announce_and_serve(floor_app(f"http://127.0.0.1:{options.port}/v1") if options.port else provider_app())
