"""The records that pass between the packages, from a raw message to a derived thread."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Status = Literal["solved", "answered", "unanswered"]
ZoneKind = Literal["prose", "log", "config", "quote", "signature"]


class Message(Struct, frozen=True, kw_only=True):
    """What every reader yields, whatever the source's format."""

    message_id: str = ""  # without angle brackets; the store makes one for a post that has none
    subject: str
    author: str = ""  # the name to show
    address: str = ""  # as the source gave it, perhaps masked; only tells senders apart
    date: datetime | None = None  # in UTC
    references: tuple[str, ...] = ()  # oldest first, so the direct parent is last
    text: str
    list_name: str = ""
    url: str | None = None  # the message's own page, or its month's, which ends in a slash


class Post(Struct, frozen=True):
    """A stored message in its place in a thread."""

    id: str  # opaque and stable; names both the message and, in a link, its thread
    parent: str | None
    message: Message
    serial: int = 0  # grows with each message stored


class Zone(Struct, frozen=True):
    """A run of a message's lines that are of one kind."""

    kind: ZoneKind
    text: str


class Answer(Struct, frozen=True):
    """A reply that offers a fix."""

    post: str  # the id of the post that holds it
    text: str  # the passage that matters
    why: str  # such as "the asker confirmed it"
    quoted: bool = False  # the words survive only inside a quote in that post


class Thread(Struct, frozen=True, kw_only=True):
    """A problem and its responses, derived from posts."""

    id: str  # that of its first post
    subject: str
    status: Status
    posts: tuple[Post, ...]  # oldest first
    zones: tuple[tuple[Zone, ...], ...]  # of each post
    problem: str  # the asker's own words, logs and config
    quoted: str  # text that survives only inside quotes, without quote marks
    versions: tuple[str, ...]  # HTCondor's, the asker's first
    answers: tuple[Answer, ...]  # likeliest first
