"""A message page written by Pipermail, the archiver of Mailman 2."""

import re
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag

from ingest import headers
from ingest.markup import html_to_text
from kb.identity import bare_subject
from kb.records import Message

BODY_START, BODY_END = "<!--beginarticle-->", "<!--endarticle-->"
MAILTO = re.compile(r"^mailto:")
MAILTO_FIELD = re.compile(r"[?&](Subject|In-Reply-To)=([^&]*+)", re.IGNORECASE)
QUOTED_LINE = re.compile(r"^(?:>|-+ ?Original Message)", re.MULTILINE)
# Pages give the server's local time. The email package knows only UTC and America's zones.
ZONES = {
    "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MET": 1, "MEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3,
}  # fmt: skip
ZONE_NAME = re.compile(rf"\b(?:{'|'.join(ZONES)})\b")


def read(html: str, url: str | None) -> Message | None:
    """None for any other page, or for one that is cut short."""
    head, _, rest = html.partition(BODY_START)
    body, whole, _ = rest.partition(BODY_END)
    heading = BeautifulSoup(f"<html>{head}", "lxml")("h1")[-1:] if whole else []
    if not heading:
        return None
    title, link = heading[0], heading[0].find_next("a", href=MAILTO)
    subject = headers.words(title.get_text())
    text = html_to_text(body).replace("\n>From ", "\nFrom ")  # escaped by mbox, and no quote
    own_id, parents = ids(str(link["href"]) if link else "")
    author, address = headers.sender(f"{words(title.find_next('b'))} <{words(link)}>")
    time = ZONE_NAME.sub(lambda zone: f"{ZONES[zone[0]]:+03}00", words(title.find_next("i")))
    # Pipermail drops "Re:", and its later versions name no parent: without it, nothing threads.
    is_reply = bool(parents) or follows_its_subject(title) or QUOTED_LINE.search(text)
    return Message(
        message_id=own_id,
        subject=f"Re: {subject}" if is_reply else subject,
        author=author,
        address=address,
        date=headers.date(time),
        references=parents,
        text=text,
        url=url,
    )


def words(element: Tag | None) -> str:
    return " ".join(element.get_text().split()) if element else ""


def ids(mailto: str) -> tuple[str, tuple[str, ...]]:
    """The message's own id and its parent's, of which the reply link holds one.

    Early versions of Mailman 2.1 put the parent's id in In-Reply-To. The change that made it
    the message's own also put "Re: " in the link's subject.
    """
    fields = {name.lower(): unquote(value) for name, value in MAILTO_FIELD.findall(mailto)}
    named = fields.get("in-reply-to", "")
    if fields.get("subject", "").startswith("Re: "):
        return headers.message_id(named), ()
    return "", headers.references("", named)


def follows_its_subject(title: Tag) -> bool:
    """Whether the page before this one, in thread order, has the same subject."""
    previous = title.find_previous("link", rel=["Previous", "previous"])
    link = title.find_next("a", href=previous["href"]) if previous else None
    return link is not None and bare_subject(words(link)) == bare_subject(words(title))
