import click


@click.command("images")
@click.option(
    "--framework", "frameworks", multiple=True, metavar="NAME|FOLDER", help="Repeatable. Default: all."
)
def command(frameworks: tuple[str, ...]) -> None:
    """Build the Docker images that have changed."""
    from arena.frameworks import load_frameworks
    from arena.runtimes.containers import daemon, images

    workers = map(images.worker_recipe, load_frameworks(frameworks))
    recipes = [images.redis_recipe(), images.gateway_recipe(), *workers]
    client = daemon.connect()
    for number, recipe in enumerate(recipes, 1):
        digest = images.build(client, recipe, lambda message: click.echo(message, err=True))
        click.echo(f"[{number}/{len(recipes)}] {recipe.tag} {digest}")
