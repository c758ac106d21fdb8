"""Who answers: the knowledge base on this machine, or a site's server."""

import errno
import gc
import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import click
from click.core import ParameterSource

from cli import progress
from corpus.notes import Note
from kb.errors import NotFound, Unavailable
from search.reply import Page, Reply, Request

if TYPE_CHECKING:
    from kb.export import Record
    from search.engine import Engine

LOCAL_OPTIONS = ("db", "engine", "notes")
ELSEWHERE = "or ask a running `condor-kb serve` with --server URL"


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
        from search.searcher import Searcher

        gc.freeze()
        gc.enable()
        self.searcher = Searcher(open_index(db, engine), notes)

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


def open_index(db: Path, engine: str | None) -> "Engine":
    """For reading: as up to date as this user can make it, and, if it is here, known to open."""
    from kb.store import FILE
    from search.engine import open_engine

    index = open_engine(db, engine)
    try:
        if not index.holds_posts:
            with suppress(FileNotFoundError, NotADirectoryError):
                _check_readable(db / FILE)
        _catch_up(db, index)
        if not index.holds_posts:  # a server starts without its cluster, and waits for it
            index.view()
    except PermissionError as error:
        raise Unavailable(
            f"you may not read {error.filename}; have its owner run"
            f" `chmod -R a+rX {shlex.quote(str(db))}`, {ELSEWHERE}"
        ) from error
    return index


def _check_readable(store: Path) -> None:
    """SQLite's own error names no cause. Opening and closing the file would drop its locks."""
    if store.stat() and not os.access(store, os.R_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(store))


def _catch_up(db: Path, index: "Engine") -> None:
    from search.index import catch_up, version

    try:
        with progress.lines("Updating the index") as report:
            catch_up(db, index, report)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        if not (stamp := index.stamp()) or stamp.version != version():
            raise Unavailable(
                f"the index must be built again, and you may not write to {db};"
                f" have its owner run `condor-kb reindex`, {ELSEWHERE}"
            ) from error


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
