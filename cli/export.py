"""condor-kb export"""

from pathlib import Path

import click

from cli import options, terminal
from kb import store


@click.command()
@options.db
def export(db: Path) -> None:
    """Print every thread as a line of JSON, oldest first.

    Records hold whole messages, with their addresses and Message-IDs.
    """
    from kb.derive import derive
    from kb.export import record

    with store.reading(db) as held:
        for thread in held.thread_ids():
            terminal.json(record(derive(held.posts(thread))))
