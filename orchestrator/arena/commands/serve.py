import click


@click.command("serve")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8400, show_default=True, help="0: any free port."
)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--mode", type=click.Choice(["mock"]), default="mock", show_default=True)
def command(port: int, host: str, mode: str) -> None:
    """Run the gateway alone. The mock answers any valid request with a fixed text and its usage."""
    import socket

    from arena.errors import InputError
    from arena_gateway.app import create_app
    from arena_gateway.server import serve

    app = create_app()
    try:
        listener = socket.create_server((host, port), backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}") from None
    click.echo(f"Serving the {mode} at http://{host}:{listener.getsockname()[1]}/v1")
    serve(app, listener)
