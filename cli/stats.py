"""condor-kb stats"""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from cli import options
from kb.store import Failure, Month, reading


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.db
def stats(as_json: bool, db: Path) -> None:
    """Show what is held, by list and month, and what could not be read."""
    with reading(db) as store:
        months, failures = store.months(), store.failures()
    if not as_json:
        click.echo("\n".join(table(months, failures)))
        return
    report = {
        "schema": 1,
        "messages": sum(month.messages for month in months),
        "threads": sum(month.threads for month in months),
        "months": [month._asdict() for month in months],
        "failures": [failure._asdict() for failure in failures],
    }
    click.echo(json.dumps(report))


def table(months: list[Month], failures: list[Failure]) -> Iterator[str]:
    yield f"{'':12}{'Messages':>10}{'Threads':>10}"
    for name, of_list in groupby(months, key=lambda month: month.list):
        yield name or "(no list name)"
        yield from (row(f"  {month.month or 'undated'}", [month]) for month in of_list)
    yield row("In all", months)
    if failures:
        yield f"\nCould not be read: {len(failures):,}"
        yield from (f"  {failure}" for failure in failures)


def row(label: str, months: list[Month]) -> str:
    messages = sum(month.messages for month in months)
    return f"{label:12}{messages:>10,}{sum(month.threads for month in months):>10,}"
