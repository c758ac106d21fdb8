"""condor-kb remove"""

from pathlib import Path

import click

from cli import options
from cli.update import updating
from kb import removal
from search.engine import open_engine
from search.index import refresh


@click.command()
@click.argument("message")
@options.db
@options.engine
def remove(message: str, db: Path, engine: str | None) -> None:
    """Remove a message for good, with quotes of it in replies.

    MESSAGE is its Message-ID, its archive URL, or its link here. Later ingests leave it out.
    """
    with updating(db, engine) as writer:
        count = removal.remove(writer, message)
    if engine and (embedded := open_engine(db, None)).stamp():  # left from before the cluster
        refresh(db, embedded)
    removal.purge(db)  # also on a second run, in case the first was killed before it
    click.echo(f"Removed {count} message{'s' * (count != 1)}." if count else "Already removed.")
