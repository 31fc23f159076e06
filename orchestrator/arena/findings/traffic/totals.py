"""What one client sent, by protocol and by conversation."""

from collections import defaultdict
from statistics import median

from arena.findings.results import ArenaResults, dollars
from arena.findings.table import Table
from arena.findings.traffic.conversations import conversations_table
from arena_gateway.capture import Exchange


def traffic_table(results: ArenaResults) -> list[Table]:
    by_protocol: defaultdict[str, list[Exchange]] = defaultdict(list)
    for exchange in results.store.exchanges():
        by_protocol[exchange.protocol].append(exchange)
    rows = []
    for protocol, exchanges in by_protocol.items():
        billed = [exchange for exchange in exchanges if exchange.usage]
        usages = [exchange.usage for exchange in exchanges if exchange.usage]
        mark = " (est.)" if any(usage.estimated for usage in usages) else ""
        rows.append(
            [
                protocol,
                f"{len(exchanges):,}",
                f"{sum(exchange.answered for exchange in exchanges):,}",
                f"{sum(len(exchange.request) for exchange in exchanges):,}",
                f"{sum(usage.prompt for usage in usages):,}{mark}",
                f"{sum(usage.completion for usage in usages):,}{mark}",
                f"{median(exchange.duration for exchange in exchanges):.3f}",
                dollars([exchange.cost for exchange in billed]),
            ]
        )
    columns = ["protocol", "requests", "answered", "bytes", "prompt tokens", "completion", "median s", "cost"]
    return [Table("Traffic", columns, rows), *conversations_table(results)]
