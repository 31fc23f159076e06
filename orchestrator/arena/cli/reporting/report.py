import sys
from pathlib import Path

import click


@click.command("report")
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "md", "json", "csv", "junit", "html", "exchanges"]),
    default="table",
    show_default=True,
)
@click.option("--rescore", is_flag=True, help="Score the stored captures again, by today's rules.")
def command(run: Path, form: str, rescore: bool) -> None:
    """Write the report on a run or a cassette to standard output."""
    from arena.recordings.opening import read_recording
    from arena.report.run_report import RunReport
    from arena.report.writers.formats import WRITERS

    with read_recording(run) as store:
        scores = None
        if rescore:
            from arena.report.rescore import score_again

            scores = score_again(store)
        WRITERS[form](RunReport(store, scores), sys.stdout)
