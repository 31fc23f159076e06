"""Opens a recording, whichever form it has."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arena.recordings import cassette_reader
from arena.recordings.recorder import record_traffic
from arena.records import Settings
from arena.store import Store, read_run


@contextlib.contextmanager
def read_recording(path: Path) -> Iterator[Store]:
    """Any run, or a cassette as the run that recorded it."""
    if not cassette_reader.is_cassette(path):
        with read_run(path) as store:
            yield store
        return
    exchanges = list(map(cassette_reader.metered, cassette_reader.read(path)))
    with (
        tempfile.TemporaryDirectory(prefix="wirearena-") as folder,
        record_traffic(Path(folder), Settings(mode="live", runtime="none")) as traffic,
    ):
        traffic.add_all(exchanges)
        traffic.store.folder = path  # for the commands that a report prints
        yield traffic.store
