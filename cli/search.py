"""condor-kb search"""

from pathlib import Path
from typing import Literal

import click

from cli import options, paste, terminal
from cli.source import Source, chosen_server, open_source, show_command
from search.reply import MOST_RESULTS, Request

LIMIT = 10
NO_MAIL = "No mail is held yet, only field notes. `condor-kb sync` fetches the list's archive."


@click.command(cls=paste.TakesText)
@click.argument("words", nargs=-1, metavar="[TEXT | -]")
@options.files
@options.json
@click.option(
    "--limit",
    type=click.IntRange(1, MOST_RESULTS),
    metavar="N",
    help=f"How many results to give. By default {LIMIT}, or what fits the screen.",
)
@click.option(
    "--only",
    type=click.Choice(["threads", "notes"], case_sensitive=False),
    help="Leave out the other kind.",
)
@click.option(
    "--before",
    type=options.text,
    metavar="TIME",
    help="Keep threads begun before this ISO 8601 time.",
)
@click.option(
    "--list", "list_name", type=options.text, metavar="NAME", help="Keep this list's threads."
)
@click.option("--query", is_flag=True, help="Take TEXT as keywords, with phrases, OR and fields.")
@click.option("--page", type=click.IntRange(1), metavar="N", help="Which page of a --query.")
@click.option(
    "--batch",
    type=click.Path(readable=False, allow_dash=True),
    metavar="FILE",
    help='Answer each JSON line {"text": ...} with a line of JSON.',
)
@options.db
@options.notes
@options.engine
@options.server
def search(
    words: tuple[str, ...],
    files: tuple[str, ...],
    as_json: bool,
    limit: int | None,
    only: Literal["threads", "notes"] | None,
    before: str | None,
    list_name: str | None,
    query: bool,
    page: int | None,
    batch: str | None,
    db: Path,
    notes: Path | None,
    engine: str | None,
    server: str | None,
) -> None:
    """Find the fix for an error or a whole log.

    The text is taken as pasted, from the arguments, a pipe or --file. Times, hosts, paths and job
    ids need not match those in the thread or field note.
    """
    if page and not query:
        raise click.UsageError("--page needs --query.")
    if batch is not None and (words or files or query):
        raise click.UsageError("--batch takes no TEXT, --file or --query.")
    if query and (not words or files or before or only == "notes"):
        raise click.UsageError(
            "--query takes keywords as TEXT, and no --file, --before (write date:) or --only notes."
        )
    if query or batch is not None:
        text = paste.typed(words)
    else:
        text = paste.read(words, files, sent=bool(chosen_server(server)))
    source = open_source(db, engine, notes, server)
    request = Request(text, limit or LIMIT, only, before, list_name)
    if batch is not None:
        from cli.batch import run

        raise click.exceptions.Exit(0 if run(source, batch, request) else 1)
    if query:
        by_keyword(source, request, page or 1, as_json)
    else:
        diagnose(source, request, as_json, whole=bool(limit))


def diagnose(source: Source, request: Request, as_json: bool, whole: bool) -> None:
    reply = source.search(request)
    if as_json:
        terminal.json(reply)
        return
    from cli.diagnosis import diagnosis
    from cli.layout import Screen

    terminal.write(diagnosis(reply, Screen.measure(), show_command(), whole))
    if reply.verdict in ("unsure", "unknown") and request.only != "notes" and source.lacks_mail():
        terminal.tell(NO_MAIL)


def by_keyword(source: Source, request: Request, number: int, as_json: bool) -> None:
    query, offset = request.text, (number - 1) * request.limit
    if request.list_name:
        query = f'({query}) list:"{request.list_name.replace(chr(34), "")}"'
    page = source.keywords(query, offset=offset, limit=request.limit)
    if as_json:
        terminal.json(page)
        return
    from cli.layout import Screen
    from cli.listing import listing

    terminal.write(listing(page, number, request.limit, Screen.measure(), show_command()))
    if not page.total and source.lacks_mail():
        terminal.tell(NO_MAIL)
