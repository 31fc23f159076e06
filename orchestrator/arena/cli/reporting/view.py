from pathlib import Path

import click


@click.command("view")
@click.argument("run", type=click.Path(path_type=Path), required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free one.")
def command(run: Path | None, port: int) -> None:
    """Serve the report on a run or a cassette, and follow it as it grows. Default: the latest run."""
    from arena.report.live_page import LivePage
    from arena.store import latest_run

    with LivePage(run or latest_run(), port) as server:
        click.echo(f"Showing {server.path} at http://127.0.0.1:{server.server_port}/")
        server.serve_forever()
