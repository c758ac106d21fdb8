"""The narrow interface behind which tantivy and OpenSearch differ."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from kb.errors import Unavailable
from kb.records import Post
from search.query import Query, TagField, TextField


class Document(Struct, frozen=True):
    """A thread as an engine is given it."""

    id: str
    time: int
    text: dict[TextField, str]
    tags: dict[TagField, list[str]]
    profile: bytes  # what ranking and a result need; see search.profile
    posts: list[Post]  # for an engine that must serve threads without the store
    aliases: list[str]  # likewise: ids of removed posts that lead here


class Stamp(Struct, frozen=True):
    """What an index was built by, and from."""

    version: str
    lineage: str
    revision: int
    serial: int  # the last message that its statistics count


class State(Struct, frozen=True):
    stamp: Stamp
    statistics: bytes  # see search.rarity


class View(Protocol):
    """A whole index, which stays usable while the next one is written."""

    @property
    def state(self) -> State: ...

    def candidates(self, queries: Sequence[tuple[Query, int]]) -> list[bytes]:
        """The profiles of each query's best threads, up to its number; each thread once."""

    def page(
        self, query: Query, offset: int, limit: int, newest_first: bool
    ) -> tuple[int, list[bytes]]:
        """How many threads match, and some of their profiles."""

    def counts(self, field: TagField, query: Query, limit: int) -> dict[str, int]:
        """A field's commonest values among the threads that match."""

    def posts(self, post: str) -> list[Post]:
        """The thread that holds a post, or held it; empty if there is none."""


class Engine(Protocol):
    @property
    def holds_posts(self) -> bool: ...

    @property
    def claimed(self) -> bool:
        """Whether the store here has ever set out to publish this index."""

    def claim(self, stamp: Stamp) -> None:
        """Set out to publish the store at this stamp. Raises if that would undo another's work."""

    def stamp(self) -> Stamp | None:
        """None if there is no whole index."""

    def view(self) -> View | None:
        """The latest whole index. Cheap, and the same object, while that has not changed."""

    def update(
        self, changes: Iterable[Document | str], state: Callable[[], State], fresh: bool
    ) -> None:
        """Put documents and delete ids, and only then record `state()`, so a rerun mends a crash.

        With `fresh`, build a new index while the old one serves, then destroy the old one.
        """


def open_engine(db: Path, url: str | None = None) -> Engine:
    if not url:
        from search.embedded import Embedded

        return Embedded(db)
    try:
        from search.opensearch import OpenSearch
    except ModuleNotFoundError as error:
        raise Unavailable("--engine needs the `opensearch` extra of condor-kb") from error
    return OpenSearch(db, url)
