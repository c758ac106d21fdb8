"""Turning a thread into what an engine indexes."""

from collections.abc import Iterable

import msgspec
import numpy as np

from kb import severity
from kb.identity import bare_subject, digest
from kb.records import Thread, Zone
from kb.severity import Line
from search import reply
from search.engine import Document
from search.matching import features, index_terms
from search.profile import grams, profile
from search.query import UNDATED
from search.rarity import Hashes, word_hashes
from search.terms import terms

MOST_LINES = 40  # of a thread's log lines, the weightiest are kept
LEAST_WEIGHT = 0.05
EXCERPT = 300  # characters


def document(thread: Thread, counted: int) -> tuple[Document, list[Hashes]]:
    """Also gives the hashes to count for each message whose serial is past `counted`."""
    subject = terms(bare_subject(thread.subject))
    everything, question = list(subject), list(subject)
    found: list[tuple[Line, bool]] = []
    uncounted = []
    for post, zones in zip(thread.posts, thread.zones, strict=True):
        text = _own_text(zones)
        words, lines = terms(text), severity.read(text)
        everything += words
        if post is thread.posts[0]:
            question += words
        found += [(line, False) for line in lines]
        if post.serial > counted:
            title = [] if post.message.references else terms(bare_subject(post.message.subject))
            pieces = {feature for line in lines for feature in features(line.tokens)}
            hashes = word_hashes({*title, *words}), grams(title), np.fromiter(pieces, np.uint32)
            uncounted.append(np.concatenate(hashes))
    if thread.quoted:
        everything += terms(thread.quoted)
        found += [(line, True) for line in severity.read(thread.quoted)]
    found += [(line, False) for line in severity.read(bare_subject(thread.subject))]
    kept = _weightiest(found)

    result, first = _result(thread), thread.posts[0].message
    time = int(first.date.timestamp()) if first.date else UNDATED
    pieces = {feature for line, _ in kept for feature in features(line.tokens)}
    return Document(
        id=thread.id,
        time=time,
        text={
            "text": " ".join(everything),
            "subject": " ".join(subject),
            "author": " ".join(terms(" ".join(post.message.author for post in thread.posts))),
            "lines": " ".join(index_terms(sorted(pieces))),
        },
        tags={
            "list": sorted({post.message.list_name.lower() for post in thread.posts} - {""}),
            "status": [thread.status],
            "version": sorted({v.rsplit(".", n)[0] for v in thread.versions for n in range(3)}),
            "month": [f"{first.date:%Y-%m}"] if first.date else [],
            "error": [digest(line.signature) for line, _ in kept if is_notable(line)],
        },
        profile=msgspec.msgpack.encode(profile(result, time, subject, question, everything, kept)),
        posts=[],
        aliases=[],
    ), uncounted


def is_notable(line: Line) -> bool:
    """An error with words enough to be listed among the recurring ones."""
    return line.is_error and sum(token.isalpha() for token in line.tokens) >= 4


def _own_text(zones: Iterable[Zone]) -> str:
    return "\n\n".join(zone.text for zone in zones if zone.kind not in ("quote", "signature"))


def _weightiest(found: list[tuple[Line, bool]]) -> list[tuple[Line, bool]]:
    distinct: dict[tuple[str, ...], tuple[Line, bool]] = {}
    for line, quoted in found:
        if line.weight >= LEAST_WEIGHT:
            distinct.setdefault(line.tokens, (line, quoted))
    return sorted(distinct.values(), key=lambda item: -item[0].weight)[:MOST_LINES]


def _result(thread: Thread) -> reply.Result:
    first = thread.posts[0].message
    answer = None
    if thread.answers:
        best = thread.answers[0]
        source = next(post.message for post in thread.posts if post.id == best.post)
        answer = reply.Answer(
            message_id=source.message_id,
            text=best.text,
            why=best.why,
            author="" if best.quoted else source.author,
            post=best.post,
            quoted=best.quoted,
        )
    words = thread.problem[: 2 * EXCERPT].split()
    excerpt = " ".join(words)
    return reply.Result(
        id=thread.id,
        kind="thread",
        subject=thread.subject,
        date=first.date.isoformat() if first.date else None,
        url=first.url,
        status=thread.status,
        message_ids=tuple(post.message.message_id for post in thread.posts),
        post_ids=tuple(post.id for post in thread.posts),
        answer=answer,
        list_name=first.list_name,
        version=thread.versions[0] if thread.versions else None,
        excerpt=excerpt if len(excerpt) <= EXCERPT else excerpt[:EXCERPT].rpartition(" ")[0] + " …",
    )
