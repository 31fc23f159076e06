"""Sends a reply whose bytes are already known."""

import asyncio
import time

from arena_gateway.capture import Exchange
from arena_gateway.sources.connection import Connection


async def play(exchange: Exchange, connection: Connection, paced: bool = False) -> None:
    began = time.perf_counter()

    async def wait_until(moment: float) -> None:
        await asyncio.sleep(began + moment - time.perf_counter())

    if exchange.status is None:
        await connection.left()
        exchange.ending = "abandoned"
        return
    is_whole = not exchange.chunk_sizes and exchange.ending == "complete"
    if paced:
        await wait_until(exchange.duration if is_whole else exchange.first_byte or 0.0)
    if is_whole:
        headers = {"content-type": "application/json", "content-length": str(len(exchange.response))}
        await connection.start(exchange.status, headers | exchange.response_headers)
        await connection.finish(exchange.response)
        return
    await connection.start(
        exchange.status, {"content-type": connection.protocol.STREAM_TYPE} | exchange.response_headers
    )
    times = iter(exchange.chunk_times)
    for chunk in exchange.chunks():
        if paced:
            await wait_until(next(times, 0.0))
        await connection.write(chunk)
    if exchange.ending == "complete":
        await connection.finish()
    elif exchange.ending == "abandoned":
        await connection.left()  # the provider never broke this one off
