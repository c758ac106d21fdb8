"""Threading: a pure function of a set of messages, so the order of arrival cannot matter."""

import re
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

from msgspec import Struct

from kb.identity import bare_subject, has_reply_prefix
from kb.records import Message

SOON = 30 * 86400  # seconds within which a reply without headers joins the same subject
WORD = re.compile(r"\w+")
FORMER_SUBJECT = re.compile(r"[(\[]\s*was\b.*|\bwas\s*:.*", re.IGNORECASE)
OUTCOME_WORDS = frozenset({"solved", "resolved", "fixed", "solution", "summary", "thanks", "thank"})
FILLER_WORDS = frozenset(
    "a an and for from how in is it no not of on or problem subject that the to with worked"  # noqa: SIM905
    " works you".split()
)
# So many subjects have these that sharing them shows nothing.
COMMON_WORDS = frozenset(
    {"condor", "htcondor", "job", "jobs", "error", "help", "issue", "question"}
)
DIGEST = re.compile(r"\bdigest vol\b")
QUOTE = re.compile(r"\n(?:>|Sent: |-+ ?Original Message)|wrote:\n")
QUOTED_SUBJECT = re.compile(r"\n[> ]{0,9}Subject: (.{1,500})")


class Envelope(Struct, frozen=True):
    """What threading needs to know of a message."""

    id: str
    message_id: str
    references: tuple[str, ...]
    list_name: str
    subject: str
    time: int | None
    is_reply: bool


@lru_cache(maxsize=4096)
def topic(subject: str) -> str:
    """What a thread's subjects have in common."""
    words = WORD.findall(FORMER_SUBJECT.sub("", bare_subject(subject)).casefold())
    return " ".join(word for word in words if word not in OUTCOME_WORDS)


def is_specific(about: str) -> bool:
    """Whether a topic is too long to recur by chance, as "help" does."""
    return about.count(" ") >= 2


def is_reply(message: Message) -> bool:
    """Pipermail drops "Re:", so a quote counts too, under a specific subject or one it repeats."""
    if message.references or has_reply_prefix(message.subject):
        return True
    about = topic(message.subject)
    if is_specific(about):
        return QUOTE.search("\n" + message.text) is not None
    return any(topic(quoted) == about for quoted in QUOTED_SUBJECT.findall(message.text)[:1])


def name_of(text: str) -> int:
    raw = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(raw, signed=True)


def names(mail: Envelope) -> set[int]:
    """Messages that may affect each other's thread share a name, so the store can gather them."""
    period, about = (mail.time or 0) // SOON, topic(mail.subject)
    periods = (period, period - 1) if mail.is_reply else (period,)
    subjects = [f"{mail.list_name} {n} {about}" for n in periods if about]
    return {name_of(text) for text in (mail.message_id, *mail.references, *subjects)}


def thread(envelopes: Iterable[Envelope]) -> dict[str, tuple[str, str | None]]:
    """Give each message's thread and parent. A thread takes its oldest message's id."""
    mails = sorted(envelopes, key=lambda mail: (mail.time or 0, mail.is_reply, mail.id))
    topics = [topic(mail.subject) for mail in mails]
    holders: dict[str, dict[str, int]] = {}  # different mails may bear one Message-ID
    for n, mail in enumerate(mails):
        holders.setdefault(mail.message_id, {}).setdefault(topics[n], n)

    forest = Forest(len(mails))
    parents: dict[int, int] = {}
    latest: dict[tuple[str, str], int] = {}
    orphans: dict[tuple[str, str], int] = {}
    for n, mail in enumerate(mails):
        about, parent = topics[n], None
        others = (ref for ref in reversed(mail.references) if ref != mail.message_id)
        if bearers := next((holders[ref] for ref in others if ref in holders), None):
            named = bearers.get(about, next(iter(bearers.values())))
            parent = named if continues(mail, about, topics[named]) else None
        earlier = latest.get((mail.list_name, about))
        by_subject = is_specific(about) if bearers else mail.is_reply and about
        if mail.references and set(about.split()) <= FILLER_WORDS | COMMON_WORDS:
            by_subject = False  # it answers some other "help", which is absent
        if parent is None and by_subject and earlier is not None:
            parent = earlier if (mail.time or 0) - (mails[earlier].time or 0) <= SOON else None
        if parent is not None and forest.join(n, parent):
            parents[n] = parent
        latest[mail.list_name, about] = n
    for n, mail in enumerate(mails):
        for ref in mail.references:
            if ref not in holders:  # replies to one absent message belong together
                forest.join(n, orphans.setdefault((ref, topics[n]), n))
    return {
        mail.id: (mails[forest.root(n)].id, mails[parents[n]].id if n in parents else None)
        for n, mail in enumerate(mails)
    }


def continues(mail: Envelope, own: str, parents: str) -> bool:
    """False for a new question that was sent by replying to any old mail."""
    if own.replace(" ", "") == parents.replace(" ", ""):  # folding splits words
        return True
    new, old = (set(text.split()) - FILLER_WORDS for text in (own, parents))
    if has_reply_prefix(mail.subject):  # a weaker sign, since people retype only what follows it
        return bool(new & old or min(len(new), len(old)) < 2 or DIGEST.search(own))
    new, old = (words - COMMON_WORDS or words for words in (new, old))
    return 2 * len(new & old) >= min(len(new), len(old))


class Forest:
    """Union-find, in which the lowest member leads its set."""

    def __init__(self, size: int) -> None:
        self.leader = list(range(size))

    def root(self, n: int) -> int:
        while self.leader[n] != n:
            self.leader[n] = self.leader[self.leader[n]]
            n = self.leader[n]
        return n

    def join(self, a: int, b: int) -> bool:
        """False if they were joined already, which is how a loop of references ends."""
        low, high = sorted((self.root(a), self.root(b)))
        self.leader[high] = low
        return low != high
