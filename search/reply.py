"""A search's request and reply, which are also the JSON contract."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from kb.codes import Code
from kb.records import Status

PASTE_LIMIT = 16 * 1024 * 1024  # bytes; a daemon log rotates at 10 MB
MOST_RESULTS = 100

Confidence = Literal["strong", "possible", "weak"]
Verdict = Literal["found", "unsure", "unknown", "healthy"]
SUMMARIES: dict[Verdict, str] = {
    "found": "This matches a known fault.",
    "unsure": "No sure match, but these may be related.",
    "unknown": "No good match was found.",
    "healthy": "Nothing here looks like a failure.",
}


class Request(Struct, frozen=True):
    text: str
    limit: Annotated[int, Meta(ge=1, le=MOST_RESULTS)] = 10
    only: Literal["threads", "notes"] | None = None
    before: str | None = None  # ISO 8601, in UTC unless it names a zone
    list_name: str | None = field(default=None, name="list")


class Answer(Struct, frozen=True, kw_only=True):
    message_id: str | None  # None in a note
    text: str
    why: str
    author: str = ""
    post: str | None = None  # the message's opaque id
    quoted: bool = False


class MatchedLine(Struct, frozen=True):
    query: str
    match: str
    quoted: bool = False  # the match survives only inside a quote


class Result(Struct, frozen=True, kw_only=True):
    id: str
    kind: Literal["thread", "note"]
    subject: str
    date: str | None = None
    url: str | None = None  # the archive's page, or a note's section of the manual
    score: float = 0.0
    confidence: Confidence = "weak"
    status: Status
    message_ids: tuple[str, ...] = ()
    post_ids: tuple[str, ...] = ()  # opaque, in the order of message_ids
    answer: Answer | None = None
    matched_lines: tuple[MatchedLine, ...] = ()
    list_name: str = field(default="", name="list")
    version: str | None = None  # the HTCondor version that the thread is about
    outdated: bool = False  # that version is far older than the paste's
    excerpt: str = ""  # from the question; in keyword search, around the words asked for


class Error(Struct, frozen=True):
    """One distinct fault in a paste."""

    line: str
    signature: str
    count: int
    results: tuple[Result, ...]


class Reply(Struct, frozen=True, kw_only=True):
    schema: int = 1
    verdict: Verdict
    summary: str
    results: tuple[Result, ...]
    fix: str | None = None  # the id of the result to lead with; never a weak one
    errors: tuple[Error, ...] = ()  # most decisive first
    harmless: tuple[str, ...] = ()  # lines that sound like failures, and are not
    codes: tuple[Code, ...] = ()
    version: str | None = None  # the paste's HTCondor version

    @property
    def lead(self) -> Result | None:
        return next((result for result in self.results if result.id == self.fix), None)


class Page(Struct, frozen=True, kw_only=True):
    """One page of a keyword search."""

    schema: int = 1
    total: int
    results: tuple[Result, ...]
    terms: tuple[str, ...] = ()  # to highlight: the words whose search.terms.term() is among these
