"""Records and replays a cassette as `arena wrap` does, without the cost of a process."""

import contextlib

from arena.own_agent.in_process import in_background
from arena.own_agent.proxy import Proxy


@contextlib.contextmanager
def playing(path, record="none", **options):
    """Yields the gateway's base URL. What was recorded is written at the end."""
    proxy = Proxy("replay", recording=str(path), record=record, **options)
    with in_background(proxy.app(None)) as url:
        yield f"{url}/v1"
    if record != "none":
        assert proxy.cassette.why_not_written() is None
        proxy.cassette.save(proxy.mcp_source)
