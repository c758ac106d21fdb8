"""Opening and reading the SQLite store, from which everything else is derived."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from kb.errors import Unavailable
from kb.migrations import migrate, pending
from kb.records import Message, Post

FILE = "store.sqlite"


class Revision(NamedTuple):
    """A point in the store's history. Numbers compare only within one lineage."""

    lineage: str
    number: int


class Month(NamedTuple):
    list: str
    month: str | None  # as YYYY-MM; None for undated posts
    messages: int
    threads: int  # begun in it


class Failure(NamedTuple):
    """What could not be read."""

    source: str
    position: str  # empty when it is the whole source
    reason: str

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.source, self.position)))}: {self.reason}"


class Store:
    """Reads. Everything that writes is in kb.writer."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def revision(self) -> Revision:
        return Revision(*self.db.execute("SELECT lineage, revision FROM state").fetchone())

    def last_serial(self) -> int:
        return int(self.db.execute("SELECT max(serial) FROM messages").fetchone()[0] or 0)

    def changed_since(self, number: int) -> Iterator[str]:
        """Ids of threads changed after a revision. One with no posts has merged or gone."""
        rows = self.db.execute("SELECT id FROM threads WHERE revision > ?", [number])
        return (thread for (thread,) in rows)

    def thread_ids(self) -> Iterator[str]:
        rows = self.db.execute("SELECT id FROM messages WHERE id = thread ORDER BY time, id")
        return (thread for (thread,) in rows)

    def thread_of(self, post: str) -> str | None:
        """The thread that an id, given out at any time, belongs to now."""
        row = self.db.execute(
            "SELECT thread FROM messages"
            " WHERE id = coalesce((SELECT target FROM aliases WHERE id = :id), :id)",
            {"id": post},
        ).fetchone()
        return str(row[0]) if row else None

    def aliases(self, thread: str) -> list[str]:
        """Ids of removed messages that lead to this thread."""
        rows = self.db.execute(
            "SELECT aliases.id FROM messages JOIN aliases ON target = messages.id WHERE thread = ?",
            [thread],
        )
        return [alias for (alias,) in rows]

    def posts(self, thread: str) -> list[Post]:
        """A thread's posts, oldest first."""
        rows = self.db.execute(
            "SELECT id, parent, serial, message_id, subject, author, address, time, refs, text,"
            " list, url FROM messages JOIN bodies USING (serial) WHERE thread = ?"
            " ORDER BY coalesce(time, 0), is_reply, id",
            [thread],
        )
        return [self._post(row) for row in rows]

    def _post(self, row: sqlite3.Row) -> Post:
        post, parent, serial, message_id, subject, author, address, time, refs, text, *rest = row
        message = Message(
            message_id=message_id,
            subject=subject,
            author=author,
            address=address,
            date=None if time is None else datetime.fromtimestamp(time, UTC),
            references=tuple(refs.split()),
            text=text,
            list_name=rest[0],
            url=rest[1],
        )
        return Post(post, parent, message, serial)

    def months(self) -> list[Month]:
        rows = self.db.execute(
            "SELECT list, strftime('%Y-%m', time, 'unixepoch'), count(*), sum(id = thread)"
            " FROM messages GROUP BY 1, 2 ORDER BY 1, 2"
        )
        return [Month(*row) for row in rows]

    def failures(self, source: str | None = None) -> list[Failure]:
        """Those of one source, or of all."""
        rows = self.db.execute(
            "SELECT source, position, reason FROM failures WHERE source = coalesce(?, source)"
            " ORDER BY source, length(position), position",
            [source],
        )
        return [Failure(*row) for row in rows]


@contextmanager
def connect(path: Path | str, frozen: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection whose faults, such as a damaged file or a full disk, become one clear line."""
    name = f"{Path(path).absolute().as_uri()}?immutable=1" if frozen else path
    try:
        with closing(sqlite3.connect(name, timeout=30, isolation_level=None, uri=frozen)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        raise Unavailable(f"cannot use the store {path}: {error}") from error


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise Unavailable(f"the knowledge base {folder} is a file, not a folder")


@contextmanager
def write_lock(folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Be the one writer of the store and its index. A thread may take it again while holding it."""
    from filelock import FileLock, Timeout  # slow to import, and a search rarely needs it

    _check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.resolve() / "writer.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _readable(folder: Path) -> Iterator[sqlite3.Connection]:
    """SQLite reads through side files, which one who may not write finds only while it is open."""
    with connect(folder / FILE) as db:
        try:
            db.execute("PRAGMA user_version")
        except sqlite3.OperationalError:
            if os.access(folder, os.W_OK):
                raise
        else:
            yield db
            return
    with connect(folder / FILE, frozen=True) as db:
        yield db


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """One consistent view of the store. A missing one is empty; an older one is migrated."""
    _check_folder(folder)
    if (folder / FILE).exists():
        with _readable(folder) as db:
            steps = pending(db)
            if steps and steps.start:
                with write_lock(folder):
                    migrate(db)
            if steps.start:  # else its first writer is still creating it
                db.execute("BEGIN")
                yield Store(db)
                return
    with connect(":memory:") as db:
        migrate(db)
        yield Store(db)
