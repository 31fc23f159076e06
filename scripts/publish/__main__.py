"""What results/results.mk calls, from the root of a checkout."""

from pathlib import Path

import click
from scripts.publish.docs import generated_files
from scripts.publish.reference import differences, reference_summary, write_reference

from arena.errors import ArenaError, InputError
from arena.guide import REFERENCE
from arena.report.summary import read_summary
from arena.util.text import printable

_RUN = click.argument("run", type=click.Path(path_type=Path))


@click.group()
def main() -> None:
    pass


@main.command()
@_RUN
def reference(run: Path) -> None:
    """Make RUN the reference results."""
    write_reference(reference_summary(run), REFERENCE)


@main.command()
def docs() -> None:
    """Fill the docs from the reference results."""
    files, problems = generated_files(read_summary(REFERENCE), Path())
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
            click.echo(f"Wrote {path}")
    if problems:
        raise InputError("\n".join(problems))


@main.command()
@_RUN
def check(run: Path) -> None:
    """Fail unless RUN has the figures of the reference results."""
    if found := list(differences(read_summary(REFERENCE), reference_summary(run))):
        click.echo(printable("\n".join(found)))
        raise ArenaError(f"results/ differs from {run}. If that is meant: make results RUN={run}")
    click.echo(f"results/ agrees with {run}.")


if __name__ == "__main__":
    try:
        main()
    except ArenaError as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        raise SystemExit(error.exit_status) from None
