"""One mail's bytes as a message. The header rules are in ingest.headers."""

import email
import re
import zlib
from collections.abc import Iterator
from email.message import Message as Part
from typing import cast

from ingest import headers, lists
from ingest.markup import html_to_text
from kb.errors import KbError
from kb.records import Message
from kb.text import decode

MESSAGE_LIMIT = 32 * 2**20
TOO_LARGE = f"the message is larger than the limit of {MESSAGE_LIMIT >> 20} MB"
MAIL_HEADERS = frozenset({b"from", b"subject", b"message-id"})


class Unreadable(KbError):
    """A message or a file cannot be read; those around it still can."""


def parse(raw: bytes, arrival: str = "", exported: bool = False) -> Message:
    """Read a mail with \\n line ends, given the time when it arrived, or else was exported."""
    if len(raw) > MESSAGE_LIMIT:
        raise Unreadable(TOO_LARGE)
    fields, body = headers.split(raw)
    if MAIL_HEADERS.isdisjoint(fields):
        raise Unreadable("the message has no From, Subject or Message-ID header")

    def field(name: bytes) -> str:
        return decode(fields[name]) if name in fields else ""

    author, address = headers.sender(field(b"from"))
    received = field(b"received").rpartition(";")[2]
    claimed = field(b"date")
    arrivals = (received, "" if exported and headers.moment(claimed) else arrival)
    return Message(
        message_id=headers.message_id(field(b"message-id")),
        subject=headers.words(field(b"subject")),
        author=author,
        address=address,
        date=headers.date(claimed, filter(None, arrivals)),
        references=headers.references(field(b"references"), field(b"in-reply-to")),
        text=body_text(fields, body).strip("\n").rstrip(),
        list_name=lists.from_id(lists.identify(field(b"list-id"))),
    )


PLAIN_TYPE = re.compile(rb"""\s*+(?:text/plain(?:;\s*+charset="?([\w-]++)"?)?)?\s*+""", re.I)
CONTENT_HEADERS = (b"content-type", b"content-transfer-encoding")


def body_text(fields: dict[bytes, bytes], body: bytes) -> str:
    kind, encoding = (fields.get(name, b"") for name in CONTENT_HEADERS)
    plain = PLAIN_TYPE.fullmatch(kind)
    if plain and encoding.strip().lower() in {b"", b"7bit", b"8bit"}:
        return decode(body, (plain[1] or b"").decode())  # ten times as fast as the parser
    head = [
        b"%s: %s\n" % (name, fields[name].strip()) for name in CONTENT_HEADERS if name in fields
    ]
    try:
        mail = email.message_from_bytes(b"".join([*head, b"\n", body.removeprefix(b"\n")]))
        return "\n\n".join(texts(mail))
    except RecursionError:
        raise Unreadable("the message's MIME parts are nested too deeply") from None


def texts(part: Part) -> Iterator[str]:
    """The body once, and each attachment that is text, whatever type it claims."""
    if not part.is_multipart():
        if text := leaf_text(part).strip("\n").rstrip():
            yield text
        return
    children = cast(list[Part], part.get_payload())
    if part.get_content_subtype() == "alternative":
        # The plainest comes first, but Apple Mail puts attachments inside the richest.
        richest_first = any(inner.get_filename() and is_text(inner) for inner in part.walk())
        versions = (list(texts(child)) for child in children[:: -1 if richest_first else 1])
        yield from next(filter(None, versions), [])
    else:
        for child in children:
            yield from texts(child)


NOT_PROSE = re.compile(r"signature|pgp-keys|vcard|calendar|rtf|postscript|pdf|svg")
BINARY = re.compile(rb"(?!\xff\xfe|\xfe\xff)(?:%PDF|.{0,2000}?[\0-\6])", re.DOTALL)


def is_text(part: Part) -> bool:
    if NOT_PROSE.search(part.get_content_subtype()):
        return False
    return part.get_content_maintype() == "text" or not BINARY.match(content(part))


def content(part: Part) -> bytes:
    data = cast(bytes, part.get_payload(decode=True) or b"")
    try:  # a long log is often attached gzipped
        return zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, MESSAGE_LIMIT) or data
    except zlib.error:
        return data


def leaf_text(part: Part) -> str:
    if not is_text(part):
        return ""
    text = decode(content(part), part.get_content_charset())
    if part.get_content_subtype() == "html":
        return html_to_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        return unflow(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text


def unflow(text: str, delete_space: bool) -> str:
    """Join the lines that format=flowed (RFC 3676) broke, which end in a space."""
    lines: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        words = line.lstrip(">")
        depth = len(line) - len(words)
        words = words.removeprefix(" ")
        if depth != open_depth or words == "-- ":
            lines.append([">" * depth + " " * bool(depth and words)])
        flows = words.endswith(" ") and words != "-- "
        lines[-1].append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "\n".join(map("".join, lines))
