"""condor-kb ingest"""

from pathlib import Path

import click

from cli import options
from cli.progress import progress
from cli.update import updating
from ingest import pipeline, sources

MOST_NAMED = 10


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--list",
    "list_name",
    type=options.text,
    default="",
    metavar="NAME",
    help="Take only this list's mail from a mailbox, or name the list of an archive.",
)
@options.db
@options.engine
def ingest(paths: tuple[Path, ...], list_name: str, db: Path, engine: str | None) -> None:
    """Add mail from files, folders, or - for standard input.

    Reads mbox, Pipermail text, .eml, Maildir, saved archive pages and posts copied as text,
    gzipped or not. Someone's own mailbox is refused until --list names the list to take.
    """
    with sources.opened(paths) as opened, updating(db, engine) as writer:
        with progress("Reading") as advance:
            report = pipeline.ingest(writer, opened, list_name, advance)
        for name in report.skipped[:MOST_NAMED]:
            click.echo(f"Skipped {name}: unknown format", err=True)
        if more := len(report.skipped[MOST_NAMED:]):
            click.echo(f"Skipped {more:,} more of unknown format", err=True)
        for failure in report.failures:
            click.echo(f"Error: {failure}", err=True)
    known = report.known + report.unchanged
    if report.new or known or report.left_out or not report.failures:
        click.echo(summary(report.new, known, report.left_out, len(report.failures)))
    if report.failures:
        raise click.exceptions.Exit(1)


def summary(new: int, known: int, left_out: int, failed: int) -> str:
    others = {"seen before": known, "left out as not the list's": left_out, "failed": failed}
    parts = [f"{count:,} {what}" for what, count in others.items() if count]
    return ", ".join([f"{new:,} new message{'s' * (new != 1)}", *parts]) + "."
