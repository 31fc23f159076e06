import asyncio

import pytest
from support_agent import open_chat

pytestmark = [pytest.mark.anyio, pytest.mark.arena(mcp="ORDERS_MCP_URL", volatile=r"Today is [\d-]+")]


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def test_a_refund_waits_for_a_yes(arena_model):
    async with open_chat() as chat:
        assert "24.50" in await chat.ask("The lever of order B-17 came bent.")
        assert [call.name for call in arena_model.tool_calls] == ["find_order"]
        assert "refunded" in await chat.ask("Yes, please.")
    assert [call.name for call in arena_model.tool_calls] == ["find_order", "refund"]


async def test_two_customers_at_once():
    async def ask(question):
        async with open_chat() as chat:
            return await chat.ask(question)

    found, unknown = await asyncio.gather(ask("Where is order C-40?"), ask("Where is order X-99?"))
    assert "on its way" in found
    assert "cannot find" in unknown
