import click


@click.command("validate")
@click.argument("arenas", nargs=-1, metavar="[NAME|FILE]...")
@click.option("--arena", "more", multiple=True, hidden=True)
def command(arenas: tuple[str, ...], more: tuple[str, ...]) -> None:
    """Check arena files without running them, and list the faults that their scripts play."""
    from arena.arenas import load_arenas
    from arena.errors import InputError
    from arena.util.text import printable

    problems = []
    for reference in arenas + more or ("all",):
        try:
            loaded = load_arenas([reference])
        except InputError as error:
            problems.append(str(error))
            continue
        for arena in loaded:
            click.echo(f"{arena.name}: valid, {len(arena.items)} item{'s' * (len(arena.items) != 1)}")
            for item, fault in arena.scripted_faults():
                click.echo(printable(f"  {item.id} plays a model's fault: {fault}"))
    if problems:
        raise InputError("\n".join(problems))
