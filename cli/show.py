"""condor-kb show"""

from pathlib import Path

import click

from cli import options, reading, terminal
from cli.layout import Screen
from cli.source import find, open_source
from corpus.notes import Note, load


def note_ids(ctx: click.Context, param: click.Parameter, begun: str) -> list[str]:
    return [note.id for note in load() if note.id.startswith(begun)]


@click.command()
@click.argument("id", type=options.text, shell_complete=note_ids)
@click.option("--full", is_flag=True, help="Print a thread's quotes and signatures too.")
@options.json
@options.db
@options.notes
@options.engine
@options.server
def show(
    id: str,
    full: bool,
    as_json: bool,
    db: Path,
    notes: Path | None,
    engine: str | None,
    server: str | None,
) -> None:
    """Print a thread or a field note.

    ID is one that a search gave, or the address of the thread's or note's page.
    """
    name = id.partition("#")[0].strip().rstrip("/").rpartition("/")[2].lower()
    if not name:
        raise click.UsageError("ID is empty.")
    found = find(open_source(db, engine, notes, server), name)
    if as_json:
        terminal.json(found)
    elif isinstance(found, Note):
        terminal.write(reading.note(found, Screen.measure()))
    else:
        terminal.write(reading.thread(found, Screen.measure(), full))
