"""A message page written by MHonArc. Each site has its own layout, but all keep the comments."""

import re
from pathlib import PurePosixPath

from bs4 import BeautifulSoup

from ingest import headers
from ingest.markup import html_to_text
from kb.records import Message

BODY_START, BODY_END = "<!--X-Body-of-Message-->", "<!--X-Body-of-Message-End-->"
HEAD_START = "<!--X-Head-of-Message-->"  # absent before version 2.4
# X-From and X-From-R13 are left unread: they hold the address that the site chose to hide.
COMMENT = re.compile(
    r"<!--X-(Subject|Date|Message-Id|Reference|Derived)(?:-Id)?:((?:[^-<]|-(?!->)|<(?!!--))*+)-->"
)
ESCAPE = re.compile(r"&#(\d{2});")
MADE_UP_ID = "@NO-ID-FOUND.mhonarc.org"
# A layout may put a header's value in a cell or a line of its own, with no colon.
SHOWN_FIELD = re.compile(r"^[> ]*+(From|Date|Subject)(?:[ :]++|$)(?=\n?(.*))", re.MULTILINE)
# A format=flowed paragraph is a run of <tt> lines, of which the last ends without a space.
PARAGRAPH_END = re.compile(r"(?<! )\n</tt>")
PRE_NEWLINE = re.compile(r"(<pre\b[^<>]{0,200}+>)\n", re.IGNORECASE)  # which browsers do not show
ATTACHMENT_NOTICE = re.compile(r"<p><strong>Attachment:\s<a href=.{0,1000}?</p>", re.DOTALL | re.I)
# A log sent as application/octet-stream is saved as .bin, unless the site keeps senders' names.
LOG_SUFFIXES = frozenset({"", ".bin", ".txt", ".log", ".old", ".out", ".err", ".sub", ".gz"})


def read(html: str, url: str | None) -> Message | None:
    """None for any other page, or for one that is cut short."""
    head, _, rest = html.partition(BODY_START)
    body, whole, _ = rest.partition(BODY_END)
    if not whole:
        return None
    noted = comments(head)
    visible = SHOWN_FIELD.findall(html_to_text(head.rpartition(HEAD_START)[2]))
    shown = {name.lower(): value for name, value in visible}
    author, address = headers.sender(shown.get("from", ""))
    # The ids that a page shows are masked by -spammode; those in the comments are not.
    message_id = headers.message_id(noted.get("Message-Id", [""])[0])
    return Message(
        message_id="" if message_id.endswith(MADE_UP_ID) else message_id,
        subject=headers.words(noted.get("Subject", [shown.get("subject", "")])[0]),
        author=author,
        address=address,
        date=headers.date(shown.get("date", ""), noted.get("Date", [])),
        references=headers.references("".join(f"<{id}>" for id in noted.get("Reference", []))),
        text=body_text(body),
        url=url,
    )


def comments(head: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, value in COMMENT.findall(head):
        found.setdefault(name, []).append(ESCAPE.sub(lambda code: chr(int(code[1])), value).strip())
    return found


def body_text(body: str) -> str:
    body = ATTACHMENT_NOTICE.sub("", PARAGRAPH_END.sub("</tt><br>", body))
    text = html_to_text(PRE_NEWLINE.sub(r"\1", body))
    return text.replace("\n>From ", "\nFrom ")  # escaped by mbox, and no quote


def attached_logs(html: str) -> list[str]:
    """The links to those of the files saved beside a page that may be text."""
    head, _, rest = html.partition(BODY_START)
    saved = {PurePosixPath(file).name for file in comments(head).get("Derived", [])}
    if not saved:
        return []
    anchors = BeautifulSoup(f"<div>{rest.partition(BODY_END)[0]}", "lxml")("a", href=True)
    links = {str(anchor["href"]): PurePosixPath(str(anchor["href"])) for anchor in anchors}
    return [
        link
        for link, path in links.items()
        if not saved.isdisjoint(path.parts) and path.suffix.lower() in LOG_SUFFIXES
    ]
