"""The local runtime's gateway. It is apart from the runtime so that it can start before that is imported."""

import contextlib
import secrets

from arena.util.child_server import child_server


class LocalGateway(contextlib.ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.secret = secrets.token_urlsafe()
        self._url: str | None = None

    def start(self) -> str:
        """Returns its URL. It starts only once."""
        self._url = self._url or self.enter_context(child_server("arena_gateway", self.secret))
        return self._url
