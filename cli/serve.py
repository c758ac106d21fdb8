"""condor-kb serve"""

import time
import traceback
from pathlib import Path
from threading import Thread

import click

from cli import options, sync
from cli.source import open_index
from kb.errors import BadRequest, KbError
from search.searcher import Searcher
from web.app import create_app
from web.server import Server

DAY = 24 * 60 * 60  # seconds


@click.command()
@click.option(
    "--host",
    type=options.text,
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    metavar="N",
    help="The port to listen on; 0 takes a free one.",
)
@click.option(
    "--prefix",
    type=options.text,
    default="",
    metavar="PATH",
    help="The path that a reverse proxy serves this under.",
)
@click.option("--sync", "syncing", is_flag=True, help="Fetch new mail now, and then daily.")
@click.option(
    "--url",
    type=options.text,
    metavar="URL",
    help="The archive for --sync. By default, condor-users.",
)
@options.db
@options.engine
@options.notes
def serve(
    host: str,
    port: int,
    prefix: str,
    syncing: bool,
    url: str | None,
    db: Path,
    engine: str | None,
    notes: Path | None,
) -> None:
    """Serve the page and the JSON API."""
    if url and not syncing:
        raise BadRequest("--url names the archive for --sync; add --sync, or leave it out")
    server = Server(create_app(Searcher(open_index(db, engine), notes)), host, port, prefix)
    click.echo(f"Serving at {server.url}")
    if syncing:
        Thread(target=sync_daily, args=(db, engine, url or sync.CONDOR_USERS), daemon=True).start()
    server.run()


def sync_daily(db: Path, engine: str | None, url: str) -> None:
    """A bad day must stop neither the page nor the next day's sync."""
    while True:
        try:
            sync.run(db, engine, url)
        except (KbError, OSError) as error:
            click.echo(f"Error: the sync failed, and will run again in a day: {error}", err=True)
        except Exception:
            traceback.print_exc()
        time.sleep(DAY)
