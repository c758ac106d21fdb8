"""Who answers: the knowledge base on this machine, or a site's server."""

import gc
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import click
from click.core import ParameterSource

from cli import progress
from corpus.notes import Note
from kb.errors import NotFound
from search.reply import Page, Reply, Request

if TYPE_CHECKING:
    from kb.export import Record

LOCAL_OPTIONS = ("db", "engine", "notes")


class Source(Protocol):
    def search(self, request: Request) -> Reply: ...

    def keywords(self, query: str, *, offset: int, limit: int) -> Page: ...

    def note(self, id: str) -> Note: ...

    def record(self, id: str) -> "Record": ...

    def lacks_mail(self) -> bool:
        """Whether the user would gain by fetching the archive."""


class Local:
    def __init__(self, db: Path, engine: str | None, notes: Path | None) -> None:
        # Imports make many objects and no garbage, so collecting among them is wasted time.
        gc.disable()
        from search.engine import open_engine
        from search.index import catch_up
        from search.searcher import Searcher

        gc.freeze()
        gc.enable()
        index = open_engine(db, engine)
        with progress.lines("Updating the index") as report:
            catch_up(db, index, report)
        self.searcher = Searcher(index, notes)

    def search(self, request: Request) -> Reply:
        return self.searcher.search(request)

    def keywords(self, query: str, *, offset: int, limit: int) -> Page:
        return self.searcher.keywords(query, offset=offset, limit=limit)

    def note(self, id: str) -> Note:
        return self.searcher.note(id)

    def record(self, id: str) -> "Record":
        from kb.export import record

        return record(self.searcher.thread(id))

    def lacks_mail(self) -> bool:
        return not self.searcher.size()


def chosen_server(server: str | None) -> str | None:
    """The command line outranks the environment, so --db overrides $CONDOR_KB_SERVER."""
    given = _given()
    if not server or (given and "server" not in given):
        return None
    if clash := next((name for name in ("engine", "notes") if name in given), None):
        raise click.UsageError(f"--{clash} does not apply to a server, which has its own.")
    return server


def open_source(db: Path, engine: str | None, notes: Path | None, server: str | None) -> Source:
    if url := chosen_server(server):
        from cli.remote import Remote

        return Remote(url)
    return Local(db, engine, notes)


def find(source: Source, id: str) -> "Note | Record":
    for look_up in (source.note, source.record):
        with suppress(NotFound):
            return look_up(id)
    raise NotFound(f"no thread or note has the id {id}")


def show_command() -> str:
    """How to ask the same source for a result. A cluster's address may hold a password."""
    words = ["condor-kb", "show"]
    for name, value in _given().items():
        words += [f"--{name}", "URL" if name == "engine" else value]
    return shlex.join(words)


def _given() -> dict[str, str]:
    ctx = click.get_current_context()
    return {
        name: str(ctx.params[name])
        for name in (*LOCAL_OPTIONS, "server")
        if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
