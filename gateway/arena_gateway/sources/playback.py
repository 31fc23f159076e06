"""Sends a reply whose bytes are already known."""

import asyncio
import time

from arena_gateway.capture import Exchange
from arena_gateway.client import Client


async def play(exchange: Exchange, client: Client, paced: bool = False) -> None:
    began = time.perf_counter()

    async def wait_until(moment: float) -> None:
        await asyncio.sleep(began + moment - time.perf_counter())

    if exchange.status is None:
        await client.left()
        exchange.ending = "abandoned"
        return
    is_whole = not exchange.chunk_sizes and exchange.ending == "complete"
    if paced:
        await wait_until(exchange.duration if is_whole else exchange.first_byte or 0.0)
    if is_whole:
        headers = {"content-type": "application/json", "content-length": str(len(exchange.response))}
        await client.start(exchange.status, headers | exchange.response_headers)
        await client.finish(exchange.response)
        return
    await client.start(
        exchange.status, {"content-type": "text/event-stream; charset=utf-8"} | exchange.response_headers
    )
    times = iter(exchange.chunk_times)
    for chunk in exchange.chunks():
        if paced:
            await wait_until(next(times, 0.0))
        await client.write(chunk)
    if exchange.ending == "complete":
        await client.finish()
    elif exchange.ending == "abandoned":
        await client.left()  # the provider never broke this one off
