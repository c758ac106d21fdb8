"""condor-kb reindex"""

from pathlib import Path

import click

from cli import options
from cli.progress import progress
from cli.update import updating


@click.command()
@options.db
@options.engine
def reindex(db: Path, engine: str | None) -> None:
    """Derive the threads, answers and index again from the stored messages."""
    with updating(db, engine) as writer, progress("Threading") as advance:
        writer.rethread_all(advance)
        writer.start_lineage()
        count = sum(1 for _ in writer.thread_ids())
    click.echo(f"Indexed {count:,} thread{'s' * (count != 1)}.")
