from pathlib import Path

import click


@click.command("show")
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("framework")
@click.argument("item")
@click.option("--repeat", type=click.IntRange(0), default=0, help="Which trial of the item, counted from 0.")
@click.option("--raw", is_flag=True, help="Show the bodies in full, as JSON.")
@click.option(
    "--format", "form", type=click.Choice(["text", "md"]), default="text", help="md is fit for a bug report."
)
def command(run: Path, framework: str, item: str, repeat: int, raw: bool, form: str) -> None:
    """Show one trial's exchanges. ITEM is an id, or ARENA/ID.

    For a wrapped program, FRAMEWORK is client, and ITEM is a conversation's number, or all.
    """
    from arena.errors import InputError, unknown
    from arena.recordings.opening import read_recording
    from arena.report.run_report import RunReport
    from arena.report.trial.one_trial import in_markdown, in_text

    with read_recording(run) as store:
        if framework not in store.manifest.frameworks:
            raise unknown("framework", framework, store.manifest.frameworks)
        report = RunReport(store, (score for score in store.scores() if score.framework == framework))
        shown = report.scores + report.conversations
        of_item = [score for score in shown if item in (score.item, f"{score.arena}/{score.item}")]
        if not of_item:
            raise unknown("item", item, dict.fromkeys(score.item for score in shown))
        scores = [score for score in of_item if score.repeat == repeat]
        if not scores:
            raise InputError(f"{item} has no repeat {repeat}; the last is {max(s.repeat for s in of_item)}.")
        for score in scores:
            click.echo((in_markdown if form == "md" else in_text)(report, score, raw) + "\n")
