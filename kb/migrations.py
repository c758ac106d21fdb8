"""The store's format. Each entry takes it one version up; a released entry is never edited."""

import sqlite3

from kb.errors import Unavailable

APPLICATION_ID = 0x436B6231  # "Ckb1"

MIGRATIONS = [
    """
    CREATE TABLE state (
        lineage TEXT NOT NULL,  -- changes whenever indexes must be built afresh
        revision INTEGER NOT NULL
    );
    INSERT INTO state VALUES (hex(randomblob(8)), 0);

    CREATE TABLE messages (
        serial INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        message_id TEXT NOT NULL,
        refs TEXT NOT NULL,  -- separated by spaces
        list TEXT NOT NULL,
        subject TEXT NOT NULL,
        time INTEGER,
        is_reply INTEGER NOT NULL,
        author TEXT NOT NULL,
        address TEXT NOT NULL,
        url TEXT,
        thread TEXT,
        parent TEXT
    );
    CREATE INDEX messages_by_thread ON messages (thread);
    CREATE TABLE bodies (serial INTEGER PRIMARY KEY, text TEXT NOT NULL);

    -- See kb.threads.names.
    CREATE TABLE names (name INTEGER, serial INTEGER, PRIMARY KEY (name, serial)) WITHOUT ROWID;
    -- When each thread last changed. One that has merged into another stays, with no messages.
    CREATE TABLE threads (id TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX threads_by_revision ON threads (revision);
    -- A removed message's id leads to a message that is left of its thread.
    CREATE TABLE aliases (id TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX aliases_by_target ON aliases (target);
    -- Hashes that recognise removed messages, and quotes of them.
    CREATE TABLE removed (name INTEGER PRIMARY KEY);

    -- Files and pages that have been read, by the hash of their path or URL.
    CREATE TABLE sources (name INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL);
    CREATE TABLE failures (
        source TEXT, position TEXT, reason TEXT NOT NULL, PRIMARY KEY (source, position)
    ) WITHOUT ROWID;
    """,
]


def pending(db: sqlite3.Connection) -> range:
    """The migrations that this store lacks. Reads only, so a refused store stays untouched."""
    version, application, tables = db.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > len(MIGRATIONS):
        raise Unavailable(
            f"the store has format {version}, from a newer condor-kb; this one reads up to"
            f" format {len(MIGRATIONS)}. Upgrade condor-kb"
        )
    if tables and application != APPLICATION_ID:
        raise Unavailable("the store's file is another program's database")
    return range(version, len(MIGRATIONS))


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction, so an interrupted upgrade resumes where it stopped."""
    for step in pending(db):
        db.executescript(
            f"BEGIN IMMEDIATE; {MIGRATIONS[step]} PRAGMA user_version = {step + 1};"
            f" PRAGMA application_id = {APPLICATION_ID}; COMMIT;"
        )
