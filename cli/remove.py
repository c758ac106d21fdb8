"""condor-kb remove"""

from pathlib import Path

import click

from cli import options
from cli.update import updating
from kb import removal, store
from kb.errors import NotFound
from search.engine import open_engine
from search.index import refresh


@click.command()
@click.argument("message", type=options.text)
@options.db
@options.engine
def remove(message: str, db: Path, engine: str | None) -> None:
    """Remove a message for good, with quotes of it in replies.

    MESSAGE is its Message-ID, its archive URL, or its link here. Later ingests leave it out.
    """
    if not (db / store.FILE).exists():  # a writer would create one
        raise NotFound(f"there is no knowledge base in {db}, so nothing was removed")
    with updating(db, engine) as writer:
        count, blanked = removal.remove(writer, message)
    if engine and (embedded := open_engine(db, None)).stamp():  # left from before the cluster
        refresh(db, embedded)
    removal.purge(db)  # also on a second run, in case the first was killed before it
    click.echo(f"Removed {count} message{'s' * (count != 1)}." if count else "Already removed.")
    if blanked:
        click.echo(f"Blanked quotes of it in {blanked} other message{'s' * (blanked != 1)}.")
