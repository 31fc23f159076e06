import shlex
from pathlib import Path

import click

_TEMPLATES = Path(__file__).parents[2] / "templates"


@click.group("new")
def command() -> None:
    """Write a working start for a framework or an arena of your own."""


@command.command("framework")
@click.argument("folder", type=click.Path(path_type=Path))
def framework(folder: Path) -> None:
    """Write FOLDER with an adapter and its framework.toml."""
    _write(
        {
            folder / template.stem: template.read_text("utf-8")
            for template in (_TEMPLATES / "framework").iterdir()
        }
    )
    reference = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    click.echo(
        f"Wrote {folder}. To run it: arena run --framework {reference} --arena tool_use --arena invariants"
    )


@command.command("arena")
@click.argument("file", type=click.Path(path_type=Path))
def arena(file: Path) -> None:
    """Write FILE, and beside it arena.schema.json for your editor."""
    import json
    import re

    from arena.arenas.format.editor_schema import json_schema

    file = file if file.suffix in (".yaml", ".yml") else file.with_name(f"{file.name}.yaml")
    name = re.sub(r"\W", "_", file.stem)[:128]
    _write({file: (_TEMPLATES / "arena.yaml.txt").read_text("utf-8").replace("NAME", name)})
    schema_file, schema = file.with_name("arena.schema.json"), json.dumps(json_schema(), indent=1) + "\n"
    if not schema_file.exists():
        _write({schema_file: schema})
    elif schema_file.read_bytes() != schema.encode():
        click.echo(f"Kept {schema_file}, though it is not this version's schema of an arena.")
    click.echo(f"Wrote {file}. To run it: arena run --arena {shlex.quote(str(file))} --framework vanilla")


def _write(files: dict[Path, str]) -> None:
    from arena.errors import InputError

    try:
        if taken := [path for path in files if path.exists()]:
            raise InputError(f"{taken[0]} exists already.")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {error.filename}: {error.strerror}") from None
