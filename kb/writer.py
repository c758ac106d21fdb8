"""Writing to the store: each message once, in its thread."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from kb import identity, threads, traces
from kb.migrations import migrate, pending
from kb.records import Message
from kb.store import FILE, Store, connect, write_lock
from kb.threads import Envelope, name_of

BATCH = 2000


class Writer(Store):
    """Changes take effect together at `commit`, so a kill leaves the last whole state."""

    def add(self, messages: Iterable[Message]) -> int:
        """Store and thread a batch, and count the messages that were new."""
        new = 0
        touched = []
        for message in self._admitted(messages) if self.removed else messages:
            mail = envelope(message)
            held = self.db.execute("SELECT serial FROM messages WHERE id = ?", [mail.id]).fetchone()
            if held is None:
                touched.append(self._insert(mail, message))
                new += 1
            else:
                touched += self._improve(held[0], mail, message)
        if touched:
            self.rethread(touched)
        return new

    @cached_property
    def removed(self) -> set[int]:
        """The hashes of removed mail; see kb.traces."""
        return {name for (name,) in self.db.execute("SELECT name FROM removed")}

    def _admitted(self, messages: Iterable[Message]) -> Iterator[Message]:
        kept = (message for message in messages if not traces.is_removed(message, self.removed))
        return (self.scrubbed(message, self.removed) for message in kept)

    def scrubbed(self, message: Message, removed: set[int]) -> Message:
        """Without removed mail. A reference to it leads to its heir, then to a stand-in."""
        references = []
        for reference in message.references:
            if traces.label(reference) in removed:
                alias = identity.digest(reference)
                heirs = self.db.execute(
                    "SELECT message_id FROM aliases JOIN messages ON messages.id = target"
                    " WHERE aliases.id = ?",
                    [alias],
                )
                references += [*(heir for (heir,) in heirs), f"{alias}@{identity.MADE_UP_DOMAIN}"]
            else:
                references.append(reference)
        return replace(traces.scrub(message, removed), references=tuple(references))

    def _insert(self, mail: Envelope, message: Message) -> int:
        (serial,) = self.db.execute(
            "INSERT INTO messages"
            " (id, message_id, refs, list, subject, time, is_reply, author, address, url)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING serial",
            [
                *(mail.id, mail.message_id, " ".join(mail.references), mail.list_name),
                *(mail.subject, mail.time, mail.is_reply),
                *(message.author, message.address, message.url),
            ],
        ).fetchone()
        self.db.execute("INSERT INTO bodies VALUES (?, ?)", [serial, message.text])
        return int(serial)

    def _improve(self, serial: int, mail: Envelope, copy: Message) -> list[int]:
        """Take from another copy what the first lacked. Gives the messages to thread again."""
        thread, *held = self.db.execute(
            "SELECT thread, subject, refs, is_reply, time, list, url FROM messages"
            " WHERE serial = ?",
            [serial],
        ).fetchone()
        subject, refs, is_reply, time, list_name, url = held
        best = [
            max(subject, mail.subject, key=fidelity),
            max(refs, " ".join(mail.references), key=lambda ids: (len(ids.split()), ids)),
            is_reply or mail.is_reply,
            time or mail.time,
            list_name or mail.list_name,
            max(url, copy.url, key=precision),
        ]
        # The first may have come from a file that was cut short, or have lacked an attachment.
        completed = self.db.execute(
            "UPDATE bodies SET text = :text WHERE serial = :serial"
            " AND length(text) < length(:text) AND text = substr(:text, 1, length(text))",
            {"serial": serial, "text": copy.text},
        ).rowcount
        if best == held:
            return [serial] * completed
        self.db.execute(
            "UPDATE messages SET (subject, refs, is_reply, time, list, url) = (?, ?, ?, ?, ?, ?)"
            " WHERE serial = ?",
            [*best, serial],
        )
        # Its thread may have hung on the headers that have just been replaced.
        mates = self.db.execute("SELECT serial FROM messages WHERE thread = ?", [thread])
        return [serial, *(mate for (mate,) in mates)]

    def rethread_all(self, progress: Callable[[int, int], None]) -> None:
        """Thread everything by today's rules, a batch at a time as if it were arriving."""
        self.db.execute("DELETE FROM names")
        last = self.last_serial()
        for start in range(0, last, BATCH):
            rows = self.db.execute(
                "SELECT serial, subject, text FROM messages JOIN bodies USING (serial)"
                " WHERE serial > ? AND serial <= ?",
                [start, start + BATCH],
            )
            replies = [
                (threads.is_reply(Message(subject=subject, text=text)), serial)
                for serial, subject, text in rows
            ]
            self.db.executemany(
                "UPDATE messages SET is_reply = (refs != '' OR ?) WHERE serial = ?", replies
            )
            self.rethread(serial for _, serial in replies)
            progress(min(start + BATCH, last), last)

    def rethread(self, serials: Iterable[int]) -> None:
        """Thread these changed messages again, with all that they can affect and no others."""
        changed = set(serials)
        found = self._kin(changed)
        places = threads.thread(mail for mail, _ in found.values())
        moved = {
            serial: (*places[mail.id], was[0])
            for serial, (mail, was) in found.items()
            if serial in changed or places[mail.id] != was
        }
        self.db.executemany(
            "UPDATE messages SET thread = ?, parent = ? WHERE serial = ?",
            [(thread, parent, serial) for serial, (thread, parent, _) in moved.items()],
        )
        self.touch({name for now, _, was in moved.values() for name in (now, was) if name})

    def _kin(self, changed: set[int]) -> dict[int, tuple[Envelope, tuple[str | None, str | None]]]:
        """Follow shared names outwards, recording the names of the changed messages on the way."""
        found = {}
        followed: set[int] = set()
        frontier = changed
        while frontier:
            rows = self.db.execute(
                "SELECT serial, thread, parent, id, message_id, refs, list, subject, time, is_reply"
                " FROM messages WHERE serial IN (SELECT value FROM json_each(?))",
                [json.dumps(list(frontier))],
            )
            links = []
            for serial, thread, parent, post, message_id, refs, *rest in rows:
                mail = Envelope(post, message_id, tuple(refs.split()), *rest)
                found[serial] = mail, (thread, parent)
                links += [(name, serial) for name in threads.names(mail)]
            names = {name for name, _ in links} - followed
            followed |= names
            rows = self.db.execute(
                "SELECT serial FROM names WHERE name IN (SELECT value FROM json_each(?))",
                [json.dumps(list(names))],
            )
            reached = {serial for (serial,) in rows}
            if frontier is changed:
                self.db.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", sorted(links))
            frontier = reached - found.keys() - frontier
        return found

    def touch(self, thread_ids: Iterable[str]) -> None:
        """Start a revision in which these threads have changed."""
        (revision,) = self.db.execute(
            "UPDATE state SET revision = revision + 1 RETURNING revision"
        ).fetchone()
        self.db.executemany(
            "REPLACE INTO threads VALUES (?, ?)", [(thread, revision) for thread in thread_ids]
        )

    def start_lineage(self) -> None:
        """Have every index, here or in a cluster, built afresh when it next catches up."""
        self.db.execute("UPDATE state SET lineage = hex(randomblob(8))")

    def fingerprint(self, source: str) -> str | None:
        """What a file or page looked like when it was last read whole."""
        row = self.db.execute(
            "SELECT fingerprint FROM sources WHERE name = ?", [name_of(source)]
        ).fetchone()
        return str(row[0]) if row else None

    def mark_read(self, source: str, fingerprint: str) -> None:
        self.db.execute("REPLACE INTO sources VALUES (?, ?)", [name_of(source), fingerprint])

    def set_failures(self, source: str, reasons: dict[str, str]) -> None:
        """Replace what is recorded as unreadable in a source: a reason for each position."""
        self.db.execute("DELETE FROM failures WHERE source = ?", [source])
        self.db.executemany(
            "INSERT INTO failures VALUES (?, ?, ?)", [(source, *item) for item in reasons.items()]
        )

    def commit(self) -> None:
        self.db.execute("COMMIT")
        self.db.execute("BEGIN IMMEDIATE")


def envelope(message: Message) -> Envelope:
    return Envelope(
        identity.post_id(message),
        identity.message_id(message),
        message.references,
        message.list_name,
        message.subject,
        int(message.date.timestamp()) if message.date else None,
        threads.is_reply(message),
    )


def fidelity(subject: str) -> tuple[bool, int]:
    """Pipermail drops "Re:", and writes ? for a letter that it cannot show."""
    return identity.has_reply_prefix(subject), -subject.count("?")


def precision(url: str | None) -> int:
    """No link, a month's page, or the message's own page."""
    return 0 if url is None else 1 if url.endswith("/") else 2


@contextmanager
def writing(folder: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[Writer]:
    """Open the store as its one writer. Commits on a clean exit; an error undoes the rest."""
    with write_lock(folder, on_wait), connect(folder / FILE) as db:
        pending(db)  # refuses a newer store before any pragma can change it
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -65536;")
        migrate(db)
        db.execute("BEGIN IMMEDIATE")
        yield Writer(db)
        db.execute("COMMIT")
