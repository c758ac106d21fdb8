"""Removing a message for good."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from kb import traces, zones
from kb.errors import BadRequest, NotFound, Unavailable
from kb.identity import digest
from kb.records import Post
from kb.store import FILE, connect, write_lock
from kb.writer import Writer

LINK = re.compile(r"(?:^|/)thread/(\w+)/?(?:\?[^#]*)?(?:#(\w*))?$")


class Removal(NamedTuple):
    messages: int  # 0 if it went earlier
    blanked: int  # other messages whose text changed


def remove(writer: Writer, name: str) -> Removal:
    """Remove what a Message-ID, archive URL or link names.

    Its bytes stay in the store's files until `purge`, and in the index until that is refreshed.
    """
    name = bare_name(name)
    message_id = find(writer, name)
    writer.start_lineage()  # on a second run too: the first may have left an old index behind
    if message_id is None:
        if traces.label(name) in writer.removed:
            return Removal(0, 0)
        raise NotFound(
            f"no message has the Message-ID, URL or id {name};"
            " nothing was removed, and it will not be left out if it arrives later"
        )

    doomed = [post for post in posts(writer, message_id) if post.message.message_id == message_id]
    marks = set[int]().union(*(traces.labels(post.message) for post in doomed))
    doomed += [
        post
        for post in posts(writer)
        if post.message.message_id != message_id and traces.is_removed(post.message, marks)
    ]
    hashes = set[int]().union(*(record(writer, post) for post in doomed))
    mates = [serial for post in doomed for serial in delete(writer, post)]
    blanked = 0
    for post in posts(writer):
        clean = writer.scrubbed(post.message, hashes)
        if clean != post.message:
            rewrite(writer, post.serial, clean.references, clean.text)
            mates.append(post.serial)
            blanked += clean.text != post.message.text
    writer.rethread(mates)
    return Removal(len(doomed), blanked)


def bare_name(name: str) -> str:
    name = name.strip().removeprefix("<").removesuffix(">")
    if not name:
        raise BadRequest("name the message by its Message-ID, its archive URL or its link here")
    if link := LINK.search(name):
        return link[2] or link[1]
    if "://" in name and name.endswith("/"):
        raise BadRequest(f"{name} is a whole month's page; name one message")
    return name


def find(writer: Writer, name: str) -> str | None:
    """Aliases are not followed: a removed message's link leads to another, which must stay."""
    row = writer.db.execute(
        "SELECT message_id FROM messages WHERE :name IN (id, message_id, url)", {"name": name}
    ).fetchone()
    if (
        row is None
        and "://" in name
        and (mark := traces.label(unquote(name))) not in writer.removed
    ):
        pages = writer.db.execute("SELECT message_id, url FROM messages WHERE url IS NOT NULL")
        row = next((page for page in pages if traces.label(page[1]) == mark), None)
    return str(row[0]) if row else None


def posts(writer: Writer, message_id: str | None = None) -> Iterator[Post]:
    """Those of every thread, or of the threads that hold a Message-ID."""
    threads = writer.db.execute(
        "SELECT DISTINCT thread FROM messages WHERE message_id = coalesce(?, message_id)",
        [message_id],
    ).fetchall()
    return (post for (thread,) in threads for post in writer.posts(thread))


def record(writer: Writer, doomed: Post) -> set[int]:
    """Keep its hashes, but not of words that it repeated, nor of sentences that recur anyway."""
    message = doomed.message
    marks, words, said = traces.labels(message), traces.wording(message), traces.sentences(message)
    ties = marks | traces.sayings(message, said)
    mates = {mate.id for mate in posts(writer, message.message_id)}
    for post in posts(writer):
        other = post.message
        if traces.is_removed(other, marks):
            continue
        is_earlier = bool(message.date and other.date and other.date < message.date)
        is_near = post.id in mates or traces.is_related(other, marks)
        if is_earlier and is_near:
            words -= traces.wording(other, step=1)
        if not said.isdisjoint(traces.clauses(other.text, traces.SENTENCE)):
            may_copy = not is_earlier and other.author != message.author
            if not (may_copy and (is_near or traces.cites(other, ties))):
                own = (zone.text for zone in zones.split(other.text) if zone.kind != "quote")
                said -= set(traces.clauses(".".join(own), traces.SENTENCE))
    hashes = marks | words | traces.sayings(message, said)
    writer.removed |= hashes
    writer.db.executemany("REPLACE INTO removed VALUES (?)", [(name,) for name in hashes])
    return hashes


def delete(writer: Writer, post: Post) -> list[int]:
    """Hand its links and replies to an heir in its thread, and give the thread's other serials."""
    db, message = writer.db, post.message
    mates = [mate for mate in writer.posts(writer.thread_of(post.id) or "") if mate.id != post.id]
    for table in ("messages", "bodies", "names"):
        db.execute(f"DELETE FROM {table} WHERE serial = ?", [post.serial])
    db.execute("DELETE FROM failures WHERE ? IN (source, position)", [message.url])
    if mates:
        heir = next((mate for mate in mates if mate.id == post.parent), mates[0])
        db.execute("UPDATE aliases SET target = ? WHERE target = ?", [heir.id, post.id])
        names = (post.id, digest(message.message_id))
        db.executemany("REPLACE INTO aliases VALUES (?, ?)", [(name, heir.id) for name in names])
    for mate in mates:
        references = mate.message.references
        if mate.parent == post.id and message.message_id not in references:  # joined by subject
            rewrite(writer, mate.serial, (*references, message.message_id), mate.message.text)
    return [mate.serial for mate in mates]


def rewrite(writer: Writer, serial: int, references: tuple[str, ...], text: str) -> None:
    writer.db.execute(
        "UPDATE messages SET refs = ? WHERE serial = ?", [" ".join(references), serial]
    )
    writer.db.execute("UPDATE bodies SET text = ? WHERE serial = ?", [text, serial])


def purge(folder: Path) -> None:
    """Rewrite the store, since freed pages and the write-ahead log keep what was deleted."""
    with write_lock(folder), connect(folder / FILE) as db:
        db.execute("VACUUM")
        busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if busy:
        raise Unavailable(
            "the message is removed, but a long read keeps its old pages in the store's files;"
            " run the same command again when that has ended"
        )
