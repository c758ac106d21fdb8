"""condor-kb sync"""

from collections.abc import Collection
from contextlib import closing
from datetime import datetime
from pathlib import Path

import click

from cli import options
from cli.ingest import summary
from cli.progress import progress
from cli.update import publish, updating
from ingest import crawl, layout, lists
from ingest.client import Client
from kb.errors import BadRequest, KbError, Unavailable

CONDOR_USERS = "https://www-auth.cs.wisc.edu/lists/htcondor-users/"
RATE = 2.0
SLOWEST_RATE = 0.001
MONTH = click.DateTime(["%Y-%m"])


@click.command()
@click.option(
    "--url",
    type=options.text,
    default=CONDOR_USERS,
    metavar="URL",
    help="The top page of a MHonArc or Pipermail archive. By default, that of condor-users.",
)
@click.option(
    "--month",
    "months",
    type=MONTH,
    multiple=True,
    metavar="YYYY-MM",
    help="Fetch only this month. May be repeated.",
)
@click.option("--since", type=MONTH, metavar="YYYY-MM", help="Leave out earlier months.")
@click.option(
    "--rate",
    type=float,
    default=RATE,
    show_default=True,
    metavar="PER_SECOND",
    help="The most requests to make in a second.",
)
@click.option(
    "--list",
    "list_name",
    type=options.text,
    default="",
    metavar="NAME",
    help="The list's name. By default, the tag on its subjects.",
)
@options.db
@options.engine
def sync(
    url: str,
    months: tuple[datetime, ...],
    since: datetime | None,
    rate: float,
    list_name: str,
    db: Path,
    engine: str | None,
) -> None:
    """Fetch what is new from a web archive, condor-users by default."""
    only = [f"{month:%Y-%m}" for month in months]
    first = f"{since:%Y-%m}" if since else ""
    run(db, engine, url, only=only, since=first, rate=rate, list_name=list_name)


def run(
    db: Path,
    engine: str | None,
    url: str = CONDOR_USERS,
    *,
    only: Collection[str] = (),
    since: str = "",
    rate: float = RATE,
    list_name: str = "",
) -> None:
    """Sync once, from any thread. Raises KbError if anything was left unfetched."""
    if not rate >= SLOWEST_RATE:  # true of "nan" too
        raise BadRequest(f"--rate must be at least {SLOWEST_RATE} requests a second")
    if early := [month for month in only if month < since]:
        raise BadRequest(f"--month {early[0]} is before --since {since}")
    with closing(Client(rate)) as client:
        months = layout.months(client, url, only)
        with updating(db, engine) as writer:
            visits = crawl.plan(writer, months, only, since)
        report = fetch(db, engine, client, visits, lists.from_id(list_name))
    failed = len(report.failures)
    if report.new or report.known or not failed:
        click.echo(summary(report.new, report.known, 0, failed))
    if report.gone:
        click.echo(f"Still missing from the archive: {report.gone:,}; see `stats`.", err=True)
    if failed:
        raise KbError(f"{failed:,} of the archive's pages failed; the next sync will try again")


def fetch(
    db: Path, engine: str | None, client: Client, visits: list[crawl.Visit], list_name: str
) -> crawl.Report:
    """Each month is searchable as it finishes, and other writers get the lock in between."""
    report, pages = crawl.Report(), 0
    for number, visit in enumerate(visits, 1):
        label = f"{visit.month.name or 'The archive'} ({number} of {len(visits)})"
        listing = crawl.look(client, visit)
        before, pages = pages, pages + len(listing.pages)
        expected = pages * len(visits) // number  # if the other months are like these
        new, failed = report.new, len(report.failures)
        with updating(db, engine) as writer:
            try:
                with progress(label) as advance:
                    harvest = crawl.Harvest(client, writer, visit, report, list_name)
                    for done in harvest.run(listing):
                        advance(before + done, expected)
            except Unavailable:
                publish(writer, db, engine)
                raise
            finally:
                for page, reason in list(report.failures.items())[failed:]:
                    click.echo(f"Error: {page}: {reason}", err=True)
        if report.new > new:
            click.echo(f"{label}: {report.new - new:,} new", err=True)
    return report
