"""Which of a source's mail is a list's, so that private mail is never published by accident."""

import re
from collections import Counter
from typing import Literal

from msgspec import Struct

from ingest import headers, lists
from kb.errors import KbError
from kb.text import decode

CLIENT_HEADERS = frozenset({b"x-gmail-labels", b"x-gm-thrid", b"x-mozilla-status"})
DRAFT_HEADERS = frozenset({b"x-unsent", b"x-mozilla-draft-info"})
# A folder or file of unsent mail, or a Maildir's flag for a draft.
DRAFT_PATH = re.compile(
    r"(?i:[/\\.](?:drafts?|outbox|unsent messages)(?:\.mbox)?)(?:[/\\][^/\\]*){0,2}\Z|[:;!]2,D\w*\Z"
)
DISCARDED = re.compile(rb"(?:\A|,)\s*(?:Drafts?|Spam|Trash)\s*(?:,|\Z)")  # Gmail's labels
DELIVERY_HEADERS = frozenset({b"received", b"delivered-to"})
RELAY_HEADERS = frozenset({b"list-post", b"mailing-list", b"x-mailing-list", b"x-beenthere"})
LIST_SENDER = re.compile(r"\Aowner-|-(?:owner|bounces|admin)\Z")
# Mailman's notices to one subscriber have the List-Id, and hold a password or a confirmation key.
NOTICE_HEADER = b"x-list-administrivia"
NOTICE_SENDER = re.compile(rb"-(?:request|confirm(?:\+\w++)?)@")
ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]++)(?:@| at )([\w.-]*+)")
MOST_SHOWN = 20


class Marks(Struct, frozen=True, array_like=True):
    """What a mail's headers say about where it comes from."""

    list_id: str = ""
    tag: str = ""
    sent_to: str | None = None  # the wanted address or the tagged list; None without recipients
    delivered: bool = False  # it came through mail servers, and shows no sign of a list's
    kept: bool = False  # by a person's mail program
    outgoing: bool = False  # it has recipients, and came through no server, like a sent copy

    def is_of(self, list_id: str) -> bool:
        """A private reply keeps the tag, so it counts only where an archive left out recipients."""
        if self.list_id:
            return self.list_id == list_id
        by_tag = self.sent_to is None and not self.delivered
        return lists.from_id(list_id) == (self.tag if by_tag else lists.from_id(self.sent_to or ""))


Tally = Counter[Marks]


def marks(fields: dict[bytes, bytes], path: str, wanted: str) -> Marks:
    kept = not CLIENT_HEADERS.isdisjoint(fields)
    if is_notice(fields) if b"list-id" in fields else is_discarded(fields, path):
        return Marks(sent_to="", delivered=True, kept=kept)
    tag = lists.from_subject(headers.words(decode(fields.get(b"subject", b""))))
    recipients = addresses(fields, b"to", b"cc")
    named = {lists.from_id(address) for address in recipients}
    sent_to = None
    if b"to" in fields or b"cc" in fields:
        # A help desk's answers come from its address.
        both = recipients + addresses(fields, b"from")
        meant = [each for each in both if lists.from_id(each) == lists.from_id(wanted)]
        sent_to = wanted if wanted in meant else next(iter(meant), tag if tag in named else "")
    received = not DELIVERY_HEADERS.isdisjoint(fields)
    relayed = is_relayed(fields, named | {tag} if recipients else None)
    return Marks(
        lists.identify(decode(fields[b"list-id"])) if b"list-id" in fields else "",
        tag,
        sent_to,
        delivered=received and not relayed,
        kept=kept,
        outgoing=sent_to is not None and not received and not relayed,
    )


def addresses(fields: dict[bytes, bytes], *names: bytes) -> list[str]:
    """In the form of a list's id."""
    text = decode(b",".join(fields.get(name, b"") for name in names))
    return [lists.identify(f"{local}@{host}") for local, host in ADDRESS.findall(text)]


def is_relayed(fields: dict[bytes, bytes], names: set[str] | None) -> bool:
    """By a list. Newsletters have such senders too, so it must be a list that the mail names."""
    if not RELAY_HEADERS.isdisjoint(fields):
        return True
    sender = ADDRESS.search(decode(fields.get(b"sender", b"")).lower())
    name, marked = LIST_SENDER.subn("", sender[1] if sender else "")
    return bool(marked) and (names is None or lists.from_id(name) in names)


def is_notice(fields: dict[bytes, bytes]) -> bool:
    return NOTICE_HEADER in fields or bool(NOTICE_SENDER.search(fields.get(b"from", b"")))


def is_discarded(fields: dict[bytes, bytes], path: str) -> bool:
    """A draft may be addressed to the list, but was never sent there."""
    if DISCARDED.search(fields.get(b"x-gmail-labels", b"")):
        return True
    unsent = b"to" in fields and b"received" not in fields
    return unsent and (not DRAFT_HEADERS.isdisjoint(fields) or bool(DRAFT_PATH.search(path)))


class Choice(Struct, frozen=True, array_like=True):
    """What to take from a source, and the name to file it under."""

    name: str
    only: str = ""  # the one list whose mail is taken; empty for all but personal mail
    proof: Literal["", "id", "address"] = ""  # in a mailbox, a list's name alone will not do

    def admits(self, mail: Marks) -> bool:
        if self.proof == "id":
            return mail.list_id == self.only
        if self.proof == "address":
            return not mail.list_id and mail.sent_to == self.only
        return mail.is_of(self.only) if self.only else not mail.delivered

    def discreet(self, mail: Marks) -> Marks:
        """What may be stored about a mail, which names nothing if it was left out."""
        if self.admits(mail):
            return mail
        other_list = "another list" if mail.list_id else ""
        return Marks(other_list, "", mail.sent_to and "", mail.delivered, mail.kept, mail.outgoing)


def choose(source: str, tally: Tally, wanted: str) -> Choice:
    """Decide on a whole source. Raises for a mailbox, unless `wanted` names the list to take."""
    ids = {mail.list_id for mail in tally} - {""}
    found = lists_found(tally, ids)
    commonest = max(found, key=found.__getitem__, default="")
    reason = suspicion(tally, ids, commonest)
    if not reason and not (wanted and ids):
        return Choice(wanted or lists.from_id(commonest) or common_tag(tally), commonest)

    meant = [name for name in found if wanted in {name, lists.from_id(name)}]
    if len(meant) == 1:
        name = lists.from_id(meant[0])
        return Choice(name, meant[0], ("id" if meant[0] in ids else "address") if reason else "")
    if wanted:
        reason = f"has {'several lists named' if meant else 'no mail of the list'} {wanted}"
    shown = ", ".join(f"{name} ({count:,})" for name, count in found.most_common(MOST_SHOWN))
    raise KbError(
        f"{source} {reason}, so nothing was stored."
        f" Name the list to take with --list NAME. Lists found: {shown or 'none'}"
    )


def lists_found(tally: Tally, ids: set[str]) -> Counter[str]:
    """Each list's mail, by its List-Id or else by the name that it was sent to."""
    by_name = {lists.from_id(list_id): list_id for list_id in sorted(ids)}
    found: Counter[str] = Counter()
    for mail, count in tally.items():
        if name := mail.list_id or by_name.get(lists.from_id(mail.sent_to or ""), mail.sent_to):
            found[name] += count
    return found


def suspicion(tally: Tally, ids: set[str], commonest: str) -> str:
    """Why this is not one list's archive, if it is not."""
    if any(mail.kept for mail in tally):
        return "is someone's own mailbox (it has Gmail's or Thunderbird's headers)"
    if len(ids) > 1:
        return "mixes several lists"
    inbox = any(mail.delivered for mail in tally)  # beside which outgoing mail is personal too
    others = sum(
        count
        for mail, count in tally.items()
        if (not mail.is_of(commonest) if commonest else mail.delivered or (inbox and mail.outgoing))
    )
    if others and 2 * others >= tally.total():
        share = f"{others:,} of {tally.total():,} messages are not list mail"
        return f"looks like someone's own mailbox ({share})"
    return ""


def common_tag(tally: Tally) -> str:
    """The tag on most subjects. Rarer ones, such as [Windows], name no list."""
    tags: Counter[str] = Counter()
    for mail, count in tally.items():
        tags[mail.tag] += count
    return next((tag for tag, count in tags.items() if 2 * count > tally.total()), "")
