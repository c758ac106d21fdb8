"""Joins the steps of every change: write to the store, then bring the index up to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cli.progress import progress
from kb.writer import Writer, writing
from search.engine import open_engine
from search.index import refresh


@contextmanager
def updating(db: Path, engine: str | None) -> Iterator[Writer]:
    """Be the one writer. What was written is searchable after a clean exit."""

    def say_waiting() -> None:
        click.echo(f"Waiting for another condor-kb to finish writing to {db} ...", err=True)

    with writing(db, say_waiting) as writer:
        yield writer
        publish(writer, db, engine)


def publish(writer: Writer, db: Path, engine: str | None) -> None:
    """The store commits first, so if the index fails nothing is lost and it catches up later."""
    writer.commit()
    with progress("Indexing") as report:
        refresh(db, open_engine(db, engine), report)
