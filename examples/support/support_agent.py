"""A support agent that knows nothing of wirearena. Its tools come from the MCP server at ORDERS_MCP_URL."""

import contextlib
import json
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import mcp
from openai import AsyncOpenAI

POLICY = """You answer the customers of a bicycle shop.
Look an order up before you say anything about it.
Refund only after the customer has said yes.
Today is {today}."""
HELP_PAGES = [
    "A damaged part is refunded in full within 30 days.",
    "Parcels leave the shop on working days, and take two to four days.",
]


@dataclass
class Chat:
    model: AsyncOpenAI
    orders: mcp.Client
    tools: list[Any]
    messages: list[Any]

    async def ask(self, question: str) -> str:
        page = await self._nearest_page(question)
        self.messages.append({"role": "user", "content": f"{question}\n\nFrom the help pages: {page}"})
        for _ in range(8):
            reply = await self.model.chat.completions.create(
                model="gpt-4.1-mini", messages=self.messages, tools=self.tools
            )
            message = reply.choices[0].message
            self.messages.append(message.model_dump(exclude_none=True))
            if not message.tool_calls:
                return message.content or ""
            for call in message.tool_calls:
                self.messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": await self._run(call)}
                )
        raise RuntimeError("The model did not come to an answer.")

    async def _run(self, call: Any) -> str:
        result = await self.orders.call_tool(call.function.name, json.loads(call.function.arguments))
        return "\n".join(block.text for block in result.content if block.type == "text")

    async def _nearest_page(self, question: str) -> str:
        reply = await self.model.embeddings.create(
            model="text-embedding-3-small", input=[question, *HELP_PAGES], dimensions=16
        )
        asked, *pages = (each.embedding for each in reply.data)
        nearness = [sum(a * b for a, b in zip(asked, page, strict=True)) for page in pages]
        return HELP_PAGES[nearness.index(max(nearness))]


@contextlib.asynccontextmanager
async def open_chat() -> AsyncIterator[Chat]:
    async with AsyncOpenAI() as model, mcp.Client(os.environ["ORDERS_MCP_URL"]) as orders:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
            for tool in (await orders.list_tools()).tools
        ]
        policy = {"role": "system", "content": POLICY.format(today=date.today())}
        yield Chat(model, orders, [{"type": "function", "function": each} for each in functions], [policy])
