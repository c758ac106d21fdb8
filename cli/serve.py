"""`condor-kb serve`: the page and the API."""

from pathlib import Path

import click

from cli import options


@click.command()
@options.db
@options.engine
@options.notes
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 takes a free one.",
)
@click.option(
    "--prefix", default="", metavar="PATH", help="The path that a reverse proxy serves this under."
)
def serve(
    db: Path, engine: str | None, notes: Path | None, host: str, port: int, prefix: str
) -> None:
    """Serve the page and the JSON API."""
    from search.engine import open_engine
    from search.index import catch_up
    from search.searcher import Searcher
    from web.app import create_app
    from web.server import Server

    index = open_engine(db, engine)
    catch_up(db, index)
    server = Server(create_app(Searcher(index, notes)), host, port, prefix)
    click.echo(f"Serving at {server.url}")
    server.run()
