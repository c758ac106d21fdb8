"""Mailboxes in one file: mbox in its dialects, and Pipermail's monthly text."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import NamedTuple

from ingest import mime, streams
from kb.records import Message

TIME = rb"\w{3},? (?:\w{3} +\d\d?|\d\d? \w{3} \d{4}) +\d\d?:\d\d[\w :+-]{0,24}"
GIT_PATCH = rb"[0-9a-f]{40} Mon Sep 17 00:00:00 2001"
ANY_HEADER = rb"(?:[!-9;-~]{1,80}+:|[ \t]|>From )[^\n]{0,2000}+\n"
MAIL_HEADER = rb"(?i:from|date|subject|message-id|received):"
DAMAGE = rb"[^\n]{0,200}?[\0-\6]"
# Bodies hold unescaped "From " lines, so a separator needs a time, and headers below it.
SEPARATOR = re.compile(
    rb"\nFrom (?!%b)(?:(?P<sender>[^\n]{0,300}?) (?P<time>%b)|-? ?)\n(?=(?:%b){0,100}?%b|%b)"
    % (GIT_PATCH, TIME, ANY_HEADER, MAIL_HEADER, DAMAGE)
)
REACH = 2**18  # more than SEPARATOR can look ahead
ESCAPED_FROM = re.compile(rb"\n>(>*+From )")
# Mail programs write these beside the time of saving, which says nothing of the arrival.
EXPORTERS = frozenset({b"-", b"MAILER-DAEMON", b"nobody"})


class Entry(NamedTuple):
    """A mail as it stands in an mbox. One past the size limit is cut short, but still too long."""

    line: int
    raw: bytes
    arrival: str = ""
    exported: bool = False


def is_mbox(head: bytes) -> bool:
    return SEPARATOR.match(b"\n" + head.lstrip()) is not None


def split(blocks: Iterable[bytes]) -> Iterator[Entry]:
    """The mails in a stream with \\n line ends, holding one in memory at a time."""
    entry, line, size = None, 0, 0
    pieces: list[bytes] = []
    for piece, separator in _cut(blocks):
        line += piece.count(b"\n")
        if size <= mime.MESSAGE_LIMIT:
            pieces.append(piece)
            size += len(piece)
        if separator:
            if entry:
                yield entry._replace(raw=b"".join(pieces))
            arrival = (separator["time"] or b"").decode()
            entry = Entry(line + 1, b"", arrival, separator["sender"] in EXPORTERS)
            pieces, size, line = [], 0, line + 2
    if entry:
        yield entry._replace(raw=b"".join(pieces))


def _cut(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, re.Match[bytes] | None]]:
    """The stream in pieces, each with the separator that ends it, if one does."""
    blocks, buffer, more = filter(None, blocks), b"\n", True
    damage = None
    while more:
        try:
            block = next(blocks, b"")
        except mime.Unreadable as error:  # the whole messages before it are still good
            block, damage = b"", error
        buffer, start, more = buffer + block, 0, bool(block)
        settled = len(buffer) - REACH * more
        for separator in SEPARATOR.finditer(buffer):
            if separator.start() >= settled:
                break
            yield buffer[start : separator.start()], separator
            start = separator.end()
        end = max(start, settled)
        yield buffer[start:end], None
        buffer = buffer[end:]
    if damage:
        raise damage


def parse(entry: Entry) -> Message:
    if len(entry.raw) > mime.MESSAGE_LIMIT:  # before unescaping can shorten it
        raise mime.Unreadable(mime.TOO_LARGE)
    return mime.parse(ESCAPED_FROM.sub(rb"\n\1", entry.raw), entry.arrival, entry.exported)


def entries(data: bytes) -> Iterator[Entry]:
    """The mails in a month's text, gzipped or not. This and `parse` raise mime.Unreadable."""
    return split(streams.blocks(BytesIO(data)))
