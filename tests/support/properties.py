"""What the property tests share."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))

# What a careless reader of a stream would trip over. Python's own splitlines ends a line at \x85 and \u2028.
_PIECES = ["a", "17 units", " ", "\n", "\r\n", "\n\ndata: [DONE]\n\n", '"', "\\", "é", "🙂", "\x85", "\u2028"]
TEXTS = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=5).map("".join)


def chunkings(data):
    """A few cuts anywhere, or one every few bytes."""
    anywhere = st.sets(st.integers(0, len(data)), max_size=8).map(sorted)
    evenly = st.integers(1, 40).map(lambda size: list(range(size, len(data), size)))
    return (anywhere | evenly).map(
        lambda cuts: [data[a:b] for a, b in zip([0, *cuts], [*cuts, len(data)], strict=True) if a < b]
    )
