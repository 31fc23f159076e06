from pathlib import Path
from typing import Any

import click

from arena.cli.options import program_options


@click.command("serve")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8400, show_default=True, help="0: any free one."
)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--mode", type=click.Choice(["mock", "live", "replay"]), default="mock", show_default=True)
@program_options
@click.option("--out", type=click.Path(path_type=Path), help="Record here. Live mode always records.")
def command(port: int, host: str, out: Path | None, **options: Any) -> None:
    """Run the gateway alone, for any client. The mock answers any valid request with a fixed text."""
    import contextlib
    import ipaddress
    import signal
    import sys

    from arena.errors import InputError
    from arena.own_agent.proxy import Proxy, listen
    from arena.recordings.recorder import record_traffic
    from arena.store import new_run_folder
    from arena_gateway.server.serve import serve

    if options["mode"] == "live" and not options["upstream"]:
        raise InputError("--mode live and --upstream URL go together.")
    gateway = Proxy(**options)
    if gateway.cassette and not gateway.cassette.path.exists():
        raise InputError(f"There is no cassette {gateway.cassette.path}.")
    folder = out or (new_run_folder() if gateway.mode == "live" else None)
    with listen(host, port, gateway.holds_a_key) as listener, contextlib.ExitStack() as stack:
        traffic = stack.enter_context(record_traffic(folder, gateway.settings())) if folder else None
        # Off loopback it holds no key, and we cannot know the names by which its clients call it.
        is_local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        app = gateway.app(traffic, host_names=[host.lower()] if is_local else None)
        # The server shuts down on SIGTERM and then raises it again, which would end us before the last write.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        if gateway.upstreams:
            click.echo(gateway.upstreams.banner(), err=True)
        if folder:
            click.echo(f"Recording to {folder}", err=True)
        click.echo(f"Serving in {gateway.mode} mode at http://{host}:{listener.getsockname()[1]}/v1")
        serve(app, listener)
