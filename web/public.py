"""What HTTP may show. Every route reads through `Public`, so no route can forget to mask."""

from typing import Any, TypeVar
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from corpus.notes import Note
from kb.addresses import mask
from kb.errors import NotFound
from kb.records import Post, Thread
from search.browse import Recurring
from search.reply import Answer, Page, Reply, Request, Result
from search.searcher import Searcher
from web.abridge import abridged

T = TypeVar("T")


def link(url: str | None) -> str | None:
    """The URL, if it leads to a web page and holds nobody's address."""
    if not url or not url.lower().startswith(("http://", "https://")):
        return None
    plain = unquote(url)
    return url if mask(plain) == plain else None


def masked(value: T) -> T:
    """A copy with every string masked, however deep, and post ids for Message-IDs."""
    copy: Any = value
    if isinstance(value, str):
        copy = mask(value)
    elif isinstance(value, tuple | list):
        copy = type(value)(map(masked, value))
    elif isinstance(value, Struct) and not _is_from_note(value):
        record = _without_message_ids(value)
        fields = {name: getattr(record, name) for name in record.__struct_fields__}
        changes = {n: link(v) if n == "url" else masked(v) for n, v in fields.items() if v}
        copy = replace(record, **changes)
    result: T = copy
    return result


def _is_from_note(record: Struct) -> bool:
    """A note is not mail, and masking would spoil commands such as `-identity ada@example.org`."""
    return isinstance(record, Note) or (isinstance(record, Answer) and record.message_id is None)


def _without_message_ids(record: Struct) -> Struct:
    match record:
        case Result():
            return replace(record, message_ids=record.post_ids)
        case Answer():
            return replace(record, message_id=record.post)
        case Post():
            message = replace(record.message, message_id=record.id, address="", references=())
            return replace(record, message=message)
    return record


class Public:
    """A Searcher as the public sees it."""

    def __init__(self, searcher: Searcher) -> None:
        self._searcher = searcher
        self.notes = searcher.notes
        self.size = searcher.size
        self.counts = searcher.counts

    def search(self, request: Request) -> Reply:
        return masked(self._searcher.search(request))

    def keywords(self, query: str, offset: int, limit: int, newest_first: bool = False) -> Page:
        found = self._searcher.keywords(
            query, offset=offset, limit=limit, newest_first=newest_first
        )
        return masked(found)

    def thread(self, id: str) -> Thread:
        """Without its zones, which would double the cost."""
        return masked(replace(self._searcher.thread(id), zones=(), quoted=""))

    def abridged_thread(self, id: str) -> tuple[Thread, set[str]]:
        thread, cut = abridged(self._searcher.thread(id))
        return masked(thread), cut

    def text(self, id: str) -> str:
        """The whole of one message."""
        view = self._searcher.view()
        for post in view.posts(id) if view else ():
            if post.id == id:
                return masked(post.message.text)
        raise NotFound(f"no message has the id {id}")

    def note(self, id: str) -> Note:
        return masked(self._searcher.note(id))

    def related(self, to: Note | Thread) -> tuple[Result, ...]:
        return masked(self._searcher.related(to))

    def recurring(self) -> list[Recurring]:
        return masked(self._searcher.recurring())

    def recurring_error(self, id: str) -> Recurring:
        return masked(self._searcher.recurring_error(id))
