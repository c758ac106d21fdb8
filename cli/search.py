"""condor-kb search"""

import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from cli import options, terminal
from kb.text import decode
from search.engine import open_engine
from search.index import catch_up
from search.reply import Request
from search.searcher import Searcher


@click.command()
@click.argument("words", nargs=-1)
@click.option("--file", type=click.File("rb"))
@click.option("--batch", type=click.File("rb"))
@click.option("--json", "as_json", is_flag=True)
@click.option("--limit", type=int, default=10)
@click.option("--only", type=click.Choice(["threads", "notes"]))
@click.option("--before")
@options.db
@options.engine
@options.notes
def search(
    words: tuple[str, ...],
    file: Any,
    batch: Any,
    as_json: bool,
    db: Path,
    engine: str | None,
    notes: Path | None,
    **scope: Any,
) -> None:
    """Find the thread or field note that solved an error."""
    index = open_engine(db, engine)
    catch_up(db, index)
    searcher = Searcher(index, notes)
    if batch:
        for line in batch:
            if line.strip():
                terminal.json(
                    searcher.search(msgspec.convert(scope | msgspec.json.decode(line), Request))
                )
        return
    text = (
        " ".join(words) if words not in ((), ("-",)) else decode((file or sys.stdin.buffer).read())
    )
    terminal.json(searcher.search(Request(text, **scope)))
