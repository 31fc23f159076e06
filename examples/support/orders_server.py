"""The shop's MCP server. Only recording needs it: python orders_server.py PORT"""

import sys

from mcp.server.mcpserver import MCPServer

ORDERS = {"B-17": "a brake lever, 24.50, delivered", "C-40": "a chain, 31.00, on its way"}

server = MCPServer("orders", log_level="WARNING")


@server.tool()
def find_order(order: str) -> str:
    """What an order holds, its price, and where it is."""
    return ORDERS.get(order, "There is no such order.")


@server.tool()
def refund(order: str, amount: float) -> str:
    """Pays an order's price back to the customer."""
    print(f"Refunded {amount:.2f} for {order}", flush=True)
    return f"{amount:.2f} is on its way back."


if __name__ == "__main__":
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
