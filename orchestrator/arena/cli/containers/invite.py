import click


@click.command("invite")
@click.argument("framework")
def command(framework: str) -> None:
    """Print the Redis URL with which a worker on another host joins the stack."""
    from arena.errors import InputError, unknown
    from arena.frameworks import built_in_names
    from arena.runtimes.containers import daemon
    from arena.runtimes.containers.layout import PROJECT
    from arena.runtimes.containers.stack import StackFromHost, compose_project

    if framework not in built_in_names():
        raise unknown("framework", framework, built_in_names())
    client = daemon.connect()
    if not (project := compose_project(client)):
        raise InputError("No stack is up for this folder. Start it with `docker compose up --detach`.")
    stack = StackFromHost(client, f"{PROJECT}={project}")
    click.echo(f"redis://{framework}:{stack.worker_password(framework)}@{stack.redis_address()}")
