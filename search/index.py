"""Bringing the index up to date with the store."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from zlib import crc32

import msgspec
import numpy as np

from corpus import lines
from kb import store
from kb.errors import Unavailable
from search.arrays import Hashes
from search.engine import Document, Engine, Stamp, State
from search.rarity import Rarity

# Raise this when signatures, terms, derived records or profiles change: indexes then rebuild.
FORMAT = 1
BATCH = 100  # threads in one worker's task

Progress = Callable[[int, int], None]


@cache
def version() -> str:
    return f"{FORMAT}-{crc32(lines.FILE.read_bytes()):08x}"


def refresh(db: Path, engine: Engine, progress: Progress = lambda done, total: None) -> None:
    """Index what the store has committed since the engine's stamp, or all of it afresh."""
    from kb.workers import in_parallel

    with store.write_lock(db):
        with store.reading(db) as held:
            engine.claim(new := _stamp(held))
            if (old := engine.stamp()) == new:
                return
            view = engine.view() if old and _extends(new, old) else None
            ids = list(held.changed_since(old.revision) if view and old else held.thread_ids())
        rarity = Rarity(view.state.statistics if view else None)
        work = partial(_documents, db, view.state.stamp.serial if view else 0, engine.holds_posts)

        def changes() -> Iterator[Document | str]:
            batches = (ids[at : at + BATCH] for at in range(0, len(ids), BATCH))
            for n, (documents, hashes, messages) in enumerate(in_parallel(work, batches), 1):
                rarity.add(hashes, messages)
                yield from documents
                progress(min(n * BATCH, len(ids)), len(ids))

        engine.update(changes(), lambda: State(new, rarity.to_bytes()), fresh=view is None)


def catch_up(db: Path, engine: Engine, progress: Progress = lambda done, total: None) -> None:
    """Before reading: mend an index that a killed run or an upgrade has left behind."""
    if not engine.claimed:  # as on a web server beside a cluster: reading never starts publishing
        return
    # If a cluster is down, a search says so itself, and a server starts and waits for it.
    with suppress(Unavailable) if engine.holds_posts else nullcontext():
        _catch_up(db, engine, progress)


def _catch_up(db: Path, engine: Engine, progress: Progress) -> None:
    with store.reading(db) as held:
        new = _stamp(held)
    old = engine.stamp()
    if old == new or not new.revision:
        return
    if old is None or old.version != new.version:
        with suppress(_Busy), store.write_lock(db, _give_up if old is None else lambda: None):
            refresh(db, engine, progress)
        return
    # A writer at work will refresh it; and a user who may not write can still search the old one.
    with suppress(_Busy, PermissionError), store.write_lock(db, _give_up):
        refresh(db, engine, progress)


class _Busy(Exception):
    pass


def _give_up() -> None:
    raise _Busy


def _stamp(held: store.Store) -> Stamp:
    return Stamp(version(), *held.revision(), held.last_serial())


def _extends(new: Stamp, old: Stamp) -> bool:
    return (new.version, new.lineage) == (old.version, old.lineage) and new.revision >= old.revision


def _documents(
    db: Path, counted: int, with_posts: bool, ids: list[str]
) -> tuple[list[Document | str], Hashes, int]:
    from kb.derive import derive
    from search.documents import document

    changes: list[Document | str] = []
    uncounted: list[Hashes] = []
    with store.reading(db) as held:
        for thread in ids:
            if not (posts := held.posts(thread)):
                changes.append(thread)
                continue
            made, hashes = document(derive(posts), counted)
            if with_posts:
                made = msgspec.structs.replace(made, posts=posts, aliases=held.aliases(thread))
            changes.append(made)
            uncounted += hashes
    return changes, np.concatenate([np.zeros(0, np.uint32), *uncounted]), len(uncounted)
