"""The index in tantivy, in the knowledge base's own folder.

A published generation never changes, so a reader needs no lock and no right to write.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import get_args

import msgspec
import tantivy
from tantivy import Occur

from kb import store
from kb.errors import Unavailable
from kb.records import Post
from search import query as q
from search.engine import Document, Stamp, State

WRITER_MEMORY = 96_000_000  # bytes
UNREADABLE = "cannot use the index (`condor-kb reindex` builds it again)"
STATISTICS = "words.statistics"  # a file in each generation
GENERATIONS = f"generation-{'[0-9a-f]' * 12}/"  # the user's own folders may lie beside them


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("id", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("time", indexed=True, fast=True)
    builder.add_bytes_field("profile", stored=True)
    for name in get_args(q.TextField):
        detail = "freq" if name == "lines" else "position"
        builder.add_text_field(name, tokenizer_name="whitespace", index_option=detail)
    for name in get_args(q.TagField):
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


class Head(msgspec.Struct, frozen=True):
    """The file that names the whole index. Replacing it is what publishes a new one."""

    stamp: Stamp
    generation: str  # a folder
    size: int  # of its statistics


class Embedded:
    holds_posts = False
    claimed = True

    def __init__(self, db: Path) -> None:
        self.db = db
        self.folder = db / "index"
        self.opened: tuple[Head, EmbeddedView] | None = None

    def _head(self) -> Head | None:
        try:
            return msgspec.json.decode((self.folder / "head.json").read_bytes(), type=Head)
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return None

    def claim(self, stamp: Stamp) -> None:
        """An index in the store's own folder is always its own, as is what a killed run left."""
        self._sweep()

    def stamp(self) -> Stamp | None:
        head = self._head()
        if head and not (self.folder / head.generation).is_dir():
            return None if self._head() == head else self.stamp()  # a writer has just replaced it
        return head.stamp if head else None

    def view(self) -> "EmbeddedView | None":
        while head := self._head():
            if (opened := self.opened) and opened[0] == head:
                return opened[1]
            try:
                with _faults():
                    self.opened = head, EmbeddedView(self.db, self.folder / head.generation, head)
            except Unavailable:
                if self._head() == head:  # else a writer has just replaced it
                    raise
        return None

    def update(
        self, changes: Iterable[Document | str], state: Callable[[], State], fresh: bool
    ) -> None:
        head = None if fresh else self._head()
        generation = self.folder / f"generation-{os.urandom(6).hex()}"
        generation.mkdir(parents=True)
        # Entered for each call apart, so that an error raised by `changes` passes as it is.
        writing = partial(_faults, f"cannot write the index in {self.folder} (is the disk full?)")
        try:
            with writing():
                if head:
                    _inherit(self.folder / head.generation, generation)
                writer = tantivy.Index(SCHEMA, _path(generation)).writer(WRITER_MEMORY, 1)
            for change in changes:
                with writing():
                    if head:
                        gone = change if isinstance(change, str) else change.id
                        writer.delete_documents_by_term("id", gone)
                    if isinstance(change, Document):
                        writer.add_document(_document(change))
            reached = state()
            with writing():
                writer.commit()
                writer.wait_merging_threads()
                self._publish(generation, reached)
        except BaseException:
            with suppress(OSError):  # tantivy may still be writing there; the next run sweeps too
                self._sweep()
            raise
        self._sweep()

    def _publish(self, generation: Path, state: State) -> None:
        statistics = generation / STATISTICS
        _write_durably(statistics, state.statistics)
        for private in generation.glob("*.json"):  # tantivy gives these mode 600
            private.chmod(statistics.stat().st_mode)
        head = Head(state.stamp, generation.name, len(state.statistics))
        _write_durably(self.folder / "head.new", msgspec.json.encode(head))
        (self.folder / "head.new").replace(self.folder / "head.json")

    def _sweep(self) -> None:
        """Delete the generations that the head does not name. Needs the write lock."""
        import shutil

        head = self._head()
        for generation in list(self.folder.glob(GENERATIONS)):
            if not head or generation.name != head.generation:
                shutil.rmtree(generation)


def _inherit(old: Path, new: Path) -> None:
    """tantivy never rewrites a segment's file, so generations can share them."""
    import shutil

    for file in old.iterdir():
        if file.suffix == ".json":
            _write_durably(new / file.name, file.read_bytes())
        elif file.suffix not in (".lock", ".statistics"):
            try:
                os.link(file, new / file.name)
            except OSError:  # as on AFS or FAT
                with file.open("rb") as source, (new / file.name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                    copy.flush()
                    os.fsync(copy.fileno())


def _searcher(generation: Path) -> tantivy.Searcher:
    """tantivy must write a lock file even to read, so one who may not gets a folder of links."""
    files = [file.absolute() for file in generation.iterdir() if not file.name.startswith(".")]
    for file in files:
        file.open("rb").close()  # tantivy would report a lack of permission as damage
    if os.access(generation / ".tantivy-meta.lock", os.W_OK):
        return _open(generation)
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="condor-kb-") as links:
        for file in files:
            Path(links, file.name).symlink_to(file)
        return _open(Path(links))  # which maps every file, so the links can go


def _open(folder: Path) -> tantivy.Searcher:
    index = tantivy.Index.open(_path(folder))
    index.config_reader("manual")
    return index.searcher()


def _path(generation: Path) -> str:
    """As tantivy takes it."""
    try:
        return os.fsencode(generation).decode()
    except UnicodeError:
        raise Unavailable(
            f"the index needs a path in UTF-8; rename {generation.parents[1]}"
        ) from None


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _faults(problem: str = UNREADABLE) -> Iterator[None]:
    """tantivy reports a damaged file or a full disk as a ValueError, or else it panics."""
    try:
        yield
    except BaseException as error:
        panic = type(error).__name__ == "PanicException"  # a class that cannot be imported
        fault = isinstance(error, ValueError | OSError) and not isinstance(error, PermissionError)
        if not panic and not fault:
            raise
        raise Unavailable(f"{problem}: {error}") from error


def _document(source: Document) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text("id", source.id)
    document.add_integer("time", source.time)
    document.add_bytes("profile", source.profile)
    for field, text in source.text.items():
        document.add_text(field, text)
    for tag, values in source.tags.items():
        for value in values:
            document.add_text(tag, value)
    return document


class EmbeddedView:
    def __init__(self, db: Path, generation: Path, head: Head) -> None:
        self.db = db
        self.state = State(head.stamp, (generation / STATISTICS).read_bytes())
        if len(self.state.statistics) != head.size:
            raise ValueError(f"{STATISTICS} is damaged")
        self.searcher = _searcher(generation)
        # Pages ask for the same totals on every request, and a view never changes.
        self._totals: dict[tuple[q.TagField, int], dict[str, int]] = {}

    def candidates(self, queries: Sequence[tuple[q.Query, int]]) -> list[bytes]:
        with _faults():
            addresses = {
                (address.segment_ord, address.doc): address
                for query, limit in queries
                for _, address in self.searcher.search(_native(query), limit, count=False).hits
            }
            return [self.searcher.doc(address)["profile"][0] for address in addresses.values()]

    def page(
        self, query: q.Query, offset: int, limit: int, newest_first: bool
    ) -> tuple[int, list[bytes]]:
        order = "time" if newest_first else None
        with _faults():
            found = self.searcher.search(_native(query), limit, True, order, offset)
            profiles = [self.searcher.doc(address)["profile"][0] for _, address in found.hits]
        return found.count, profiles  # type: ignore[attr-defined]  # missing from the stub

    def counts(self, field: q.TagField, query: q.Query, limit: int) -> dict[str, int]:
        if query != q.Every():
            return self._count(field, query, limit)
        if (field, limit) not in self._totals:
            self._totals[field, limit] = self._count(field, query, limit)
        return dict(self._totals[field, limit])

    def _count(self, field: q.TagField, query: q.Query, limit: int) -> dict[str, int]:
        request = {"values": {"terms": {"field": field, "size": limit}}}
        with _faults():
            buckets = self.searcher.aggregate(_native(query), request)["values"]["buckets"]
        return {bucket["key"]: bucket["doc_count"] for bucket in buckets}

    def posts(self, post: str) -> list[Post]:
        with store.reading(self.db) as held:
            return held.posts(thread) if (thread := held.thread_of(post)) else []


def _native(query: q.Query) -> tantivy.Query:
    build = tantivy.Query
    match query:
        case q.Phrase(field, (term,)):
            return build.term_query(SCHEMA, field, term, "freq")
        case q.Phrase(field, terms):
            return build.phrase_query(SCHEMA, field, list(terms))
        case q.Prefix(field, start):
            return build.regex_query(SCHEMA, field, re.escape(start) + ".*")
        case q.Tag(tag, value):
            return build.term_query(SCHEMA, tag, value, "basic")
        case q.Period(start, end):
            first = q.UNDATED if start is None else start
            last = -q.UNDATED if end is None else end - 1
            return build.range_query(SCHEMA, "time", tantivy.FieldType.Integer, first, last)
        case q.Terms() | q.Either():
            return build.boolean_query(_alternatives(query))
        case q.Every((only,), (), ()):
            return _native(only)
        case q.Every(scored, filters, without):
            needed = [_native(part) for part in scored]
            needed += [build.const_score_query(_native(part), 0.0) for part in filters]
            return build.boolean_query(
                [(Occur.Must, part) for part in needed or [build.all_query()]]
                + [(Occur.MustNot, _native(part)) for part in without]
            )


def _alternatives(query: q.Query) -> list[tuple[Occur, tantivy.Query]]:
    """Flat, because tantivy skips hopeless documents only in a plain union of terms."""
    build = tantivy.Query
    match query:
        case q.Either(parts):
            return [clause for part in parts for clause in _alternatives(part)]
        case q.Terms(field, weights):
            return [
                (Occur.Should, build.boost_query(build.term_query(SCHEMA, field, term, "freq"), w))
                for term, w in weights.items()
            ]
    return [(Occur.Should, _native(query))]
