"""condor-kb show"""

from pathlib import Path

import click

from cli import options, terminal
from kb.errors import NotFound
from kb.export import record
from search.engine import open_engine
from search.index import catch_up
from search.searcher import Searcher


@click.command()
@click.argument("id")
@options.db
@options.engine
@options.notes
def show(id: str, db: Path, engine: str | None, notes: Path | None) -> None:
    """Print a thread or a field note."""
    index = open_engine(db, engine)
    catch_up(db, index)
    searcher = Searcher(index, notes)
    try:
        terminal.json(searcher.note(id))
    except NotFound:
        terminal.json(record(searcher.thread(id)))
