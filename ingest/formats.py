"""Telling a file's format from its content, and reading the messages in it."""

import re
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Literal

from ingest import copied, headers, mbox, mime, streams
from ingest.mbox import Entry
from ingest.sources import MAILDIR_FOLDERS
from kb.records import Message
from kb.text import decode

# "asset" is what a saved site holds beside its messages: index pages, images, styles.
Format = Literal["mbox", "mail", "page", "copied", "empty", "asset", "unknown"]
WITH_MESSAGES = frozenset({"mbox", "mail", "page", "copied"})

HEAD_SIZE = 2**18
HTML = re.compile(rb"<(?:!--|!doctype html|html|head|body|meta|title|\?xml)", re.IGNORECASE)
MESSAGE_PAGE = re.compile(rb"<!--(?:X-Subject:|X-Body-of-Message|beginarticle)")
TITLE = re.compile(rb"<!--X-Subject:([^\n]*)-->|<title>([^<]*+)", re.IGNORECASE)
OTHER_HEADERS = frozenset({b"date", b"received", b"to"})
IMAGE = re.compile(rb"\x89PNG|GIF8[79]a|\xff\xd8\xff|RIFF....WEBP|\x00\x00\x01\x00", re.DOTALL)
ASSET_SUFFIXES = frozenset({".css", ".js", ".svg", ".msf"})  # the last is Thunderbird's index


def detect(path: Path) -> Format:
    with path.open("rb") as stream:
        head = streams.head(stream, HEAD_SIZE, whole=False).lstrip()
    if not head:
        return "empty"
    if mbox.is_mbox(head):
        return "mbox"
    names = headers.split(head)[0].keys()
    if b"snapshot-content-location" in names or path.suffix.lower() in (".mht", ".mhtml"):
        return "unknown"  # a page that a browser has saved in a mail's clothes
    if names & mime.MAIL_HEADERS and len(names & (mime.MAIL_HEADERS | OTHER_HEADERS)) > 1:
        return "mail"
    if HTML.match(head):
        return "page" if MESSAGE_PAGE.search(head) else "asset"
    if IMAGE.match(head) or path.suffix.lower() in ASSET_SUFFIXES:
        return "asset"
    if not mime.BINARY.match(head) and copied.read(decode(head)):
        return "copied"
    # A damaged mail must be reported, not passed over.
    return "mail" if path.suffix.lower() == ".eml" or in_maildir(path) else "unknown"


def in_maildir(path: Path) -> bool:
    folders = [path.parent.parent / name for name in MAILDIR_FOLDERS]
    return path.parent in folders and all(folder.is_dir() for folder in folders)


def entries(path: Path, kind: Format) -> Iterator[Entry]:
    """The file's messages, not yet parsed."""
    with path.open("rb") as stream:
        if kind == "mbox":
            yield from mbox.split(streams.blocks(stream))
        elif kind in WITH_MESSAGES:
            yield Entry(1, streams.head(stream, mime.MESSAGE_LIMIT + 1))


def fields(kind: Format, entry: Entry) -> dict[bytes, bytes]:
    """The headers, found quickly. Pages and copied posts give only a subject."""
    head = entry.raw[:HEAD_SIZE]
    if kind == "page":
        title = TITLE.search(head)
        return {b"subject": unescape(decode(title[1] or title[2] or b"")).encode()} if title else {}
    if kind == "copied":
        post = copied.read(decode(head))
        return {b"subject": post.subject.encode()} if post else {}
    return headers.split(entry.raw.lstrip())[0]


def parse(kind: Format, entry: Entry) -> Message:
    if len(entry.raw) > mime.MESSAGE_LIMIT:
        raise mime.Unreadable(mime.TOO_LARGE)
    if kind == "mbox":
        return mbox.parse(entry)
    if kind == "mail":
        return mime.parse(entry.raw.lstrip())
    message = copied.read(decode(entry.raw)) if kind == "copied" else read_page(entry.raw)
    if message is None:
        raise mime.Unreadable("the page holds no message; is it cut short?")
    return message


def read_page(data: bytes) -> Message | None:
    from bs4.dammit import EncodingDetector  # slow to import, and needless for mail

    from ingest import mhonarc, pipermail

    html = decode(data, EncodingDetector.find_declared_encoding(data, is_html=True))
    return mhonarc.read(html, None) or pipermail.read(html, None)
