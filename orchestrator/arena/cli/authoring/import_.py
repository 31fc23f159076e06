import shlex
from pathlib import Path

import click


@click.group("import")
def command() -> None:
    """Write an arena file, or a cassette, from another source."""


@command.command("recording")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="A new file. Default: standard output.")
@click.option("--name", default="recorded", show_default=True, help="The arena's name.")
def recording(source: Path, out: Path | None, name: str) -> None:
    """Make scripts of a recording's turns, so that any framework can face them."""
    from arena.importing import arena_text
    from arena.importing.recording import items_of_run
    from arena.importing.traffic import items_of_traffic
    from arena.recordings.opening import read_recording
    from arena.transcript import Transcript

    with read_recording(source) as store:
        settings = store.manifest.settings
        head = {
            "name": name,
            "description": f"The recorded turns of {settings.model or 'a model'}.",
            "model_written": True,
        }
        if store.manifest.is_traffic:
            transcript = Transcript.of(store.exchanges())
            items = items_of_traffic(transcript, _say)
            streams = {request.prompt.stream for request in transcript.requests if request.prompt}
        else:
            items = items_of_run(store, _say)
            streams = {entry.stream for entry in store.manifest.entries}
            head |= {"over_mcp": True} if any(arena.over_mcp for arena in store.arenas) else {}
        if len(streams) > 1:
            _say("Only some requests were streamed. To stream them all, run the arena with --stream.")
        _write(arena_text(head | ({"streamed": True} if streams == {True} else {}), items, _say), out)


@command.command("chats")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="A new file. Default: standard output.")
@click.option("--name", default="chats", show_default=True, help="The arena's name.")
def chats(source: Path, out: Path | None, name: str) -> None:
    """Make items of conversations in OpenAI's chat format, one a line, each with `messages` and `tools`."""
    from arena.importing import arena_text
    from arena.importing.chats import items_of_chats

    head = {"name": name, "description": "Imported conversations.", "model_written": True}
    _write(arena_text(head, items_of_chats(source, _say), _say), out)


@command.command("cassette")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A new file.")
def cassette(source: Path, out: Path) -> None:
    """Make a cassette of one of vcrpy's, of a HAR file, or of a run that `wrap` or `serve` recorded."""
    from arena.errors import InputError
    from arena.importing.foreign_cassettes import exchanges_in
    from arena.recordings import cassette_writer
    from arena.store import read_run

    if out.exists():
        raise InputError(f"{out} exists. Name a new file.")
    if source.is_dir():
        with read_run(source) as store:
            exchanges = list(store.exchanges())
    else:
        exchanges = exchanges_in(source, _say)
    cassette_writer.write(out, exchanges)
    _say(f"Wrote {out}. To read it: arena report {shlex.quote(str(out))}")


@command.command("bfcl")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), help="A new file. Default: standard output.")
@click.option("--name", default="bfcl", show_default=True, help="The arena's name.")
def bfcl(source: Path, out: Path | None, name: str) -> None:
    """Make items of Berkeley Function Calling Leaderboard files."""
    from arena.importing import arena_text
    from arena.importing.bfcl import items_of_bfcl

    head = {
        "name": name,
        "description": "Tasks of the Berkeley Function Calling Leaderboard (Apache-2.0), "
        "labelled by its authors.",
        "tables": ["cost", "fidelity", "losses"],
    }
    _write(arena_text(head, items_of_bfcl(source, _say), _say), out)


def _say(message: str) -> None:
    from arena.util.text import printable

    click.echo(printable(message), err=True)


def _write(text: str, out: Path | None) -> None:
    from arena.errors import InputError

    if out is None:
        click.echo(text, nl=False)
        return
    try:
        out.touch(exist_ok=False)
        try:
            out.write_text(text, "utf-8")
        except OSError:
            out.unlink()  # part of an arena may load as a smaller one
            raise
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}") from None
    _say(f"Wrote {out}. To run it: arena run --arena {shlex.quote(str(out))}")
