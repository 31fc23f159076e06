"""A server in a child process, which gets a bound port and a secret, and ends when its input closes."""

import contextlib
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence


@contextlib.contextmanager
def child_server(
    module: str, secret: str, arguments: Sequence[str] = (), variables: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Runs `python -m MODULE SOCKET_FD ARGUMENTS`, and yields its URL."""
    # The port is bound here, so requests wait in its backlog while the server starts.
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(listener.fileno()), *arguments],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=variables,
            start_new_session=True,
            bufsize=0,
        )
    with process:
        try:
            assert process.stdin
            process.stdin.write(f"{secret}\n".encode())
            yield url
        finally:
            process.kill()
