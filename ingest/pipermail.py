"""A message page written by Pipermail, the archiver of Mailman 2."""

import re
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag

from ingest import headers
from ingest.markup import html_to_text
from kb.identity import bare_subject
from kb.records import Message

BODY_START, BODY_END = "<!--beginarticle-->", "<!--endarticle-->"
MAILTO_FIELD = re.compile(r"[?&](Subject|In-Reply-To)=([^&]*+)", re.IGNORECASE)
# ">From " is no quote: mbox escapes such lines.
QUOTED_LINE = re.compile(r"^(?:>(?!From )|-+ ?Original Message)", re.MULTILINE)
ZONE_NAME = re.compile(r"\b[A-Z]{3,4}\b")
# Pages give the server's local time. The email package knows only UTC and America's zones.
ZONES = {
    **{"WET": "+0000", "WEST": "+0100", "BST": "+0100", "CET": "+0100", "CEST": "+0200"},
    **{"MET": "+0100", "MEST": "+0200", "EET": "+0200", "EEST": "+0300", "MSK": "+0300"},
    **{"JST": "+0900", "KST": "+0900", "AEST": "+1000", "AEDT": "+1100", "NZST": "+1200"},
    **{"NZDT": "+1300", "BRT": "-0300", "BRST": "-0200"},
}


def read(html: str, url: str | None) -> Message | None:
    """None for any other page, or for one that is cut short."""
    head, _, rest = html.partition(BODY_START)
    body, whole, _ = rest.partition(BODY_END)
    heading = BeautifulSoup(f"<html>{head}", "lxml")("h1")[-1:] if whole else []
    if not heading:
        return None
    title, link = heading[0], heading[0].find_next("a", href=re.compile("^mailto:"))
    subject, text = headers.words(title.get_text()), html_to_text(body)
    own_id, parents = ids(str(link["href"]) if link else "")
    author, address = headers.sender(f"{words(title.find_next('b'))} <{words(link)}>")
    time = ZONE_NAME.sub(lambda zone: ZONES.get(zone[0], zone[0]), words(title.find_next("i")))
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
    previous = title.find_previous("link", rel=re.compile("previous", re.IGNORECASE))
    link = title.find_next("a", href=previous["href"]) if previous else None
    return link is not None and bare_subject(words(link)) == bare_subject(words(title))
