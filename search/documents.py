"""Turning a thread into what an engine indexes."""

from collections.abc import Iterable

import msgspec
import numpy as np

from kb import severity
from kb.identity import bare_subject, digest
from kb.records import Thread, Zone
from kb.severity import Line
from search import reply
from search.arrays import Hashes
from search.engine import Document
from search.matching import features, index_terms
from search.profile import LogLine, grams, profile
from search.query import UNDATED
from search.rarity import as_subject, word_hashes
from search.terms import terms

MOST_LINES = 40  # of a thread's log lines, the weightiest are kept
QUIET_LINES = 6  # of a question; more of them cost much of an ingest, and rank no better
LEAST_WEIGHT = 0.05
EXCERPT = 300  # characters


def document(thread: Thread, counted: int) -> tuple[Document, list[Hashes]]:
    """Also gives the hashes to count for each message whose serial is past `counted`."""
    title = bare_subject(thread.subject)
    subject = terms(title)
    words, uncounted = list(subject), []
    found: list[LogLine] = []
    for post, zones in zip(thread.posts, thread.zones, strict=True):
        own = [zone for zone in zones if zone.kind not in ("quote", "signature")]
        words += (own_words := terms(_joined(own)))
        # In a reply, talk of errors is mostly advice; a question may give its error in passing.
        opens = not post.message.references
        logs = _joined(zone for zone in own if opens or zone.kind == "log")
        found += (lines := _log_lines(logs, QUIET_LINES if opens else 0))
        if post.serial > counted:
            heading = terms(bare_subject(post.message.subject)) if opens else []
            uncounted.append(_distinct_hashes(heading, own_words, lines))
    words += terms(thread.quoted)
    kept = _weightiest(found + _log_lines(thread.quoted, 0, quoted=True) + _log_lines(title, 0))

    result, first = _result(thread), thread.posts[0].message
    time = int(first.date.timestamp()) if first.date else UNDATED
    pieces = {feature for line in kept for feature in line.features}
    return Document(
        id=thread.id,
        time=time,
        text={
            "text": " ".join(words),
            "subject": " ".join(subject),
            "author": " ".join(terms(" ".join(post.message.author for post in thread.posts))),
            "lines": " ".join(index_terms(pieces)),
        },
        tags={
            "list": sorted({post.message.list_name.lower() for post in thread.posts} - {""}),
            "status": [thread.status],
            "version": sorted({v.rsplit(".", n)[0] for v in thread.versions for n in range(3)}),
            "month": [f"{first.date:%Y-%m}"] if first.date else [],
            "error": [digest(line.signature) for line, _, _ in kept if is_notable(line)],
        },
        profile=msgspec.msgpack.encode(profile(result, time, subject, words, kept)),
        posts=[],
        aliases=[],
    ), uncounted


def is_notable(line: Line) -> bool:
    """An error that is surely a program's, with words enough to list among the recurring ones."""
    words = sum(token.isalpha() for token in line.tokens)
    return line.is_error and line.is_printed and not line.is_generic and words >= 4


def _joined(zones: Iterable[Zone]) -> str:
    return "\n".join(zone.text for zone in zones)


def _log_lines(text: str, most_quiet: int, quoted: bool = False) -> list[LogLine]:
    lines = severity.read(text, most_quiet) if text else []
    return [
        LogLine(line, features(line.tokens), quoted)
        for line in lines
        if line.weight >= LEAST_WEIGHT
    ]


def _distinct_hashes(heading: list[str], words: list[str], lines: list[LogLine]) -> Hashes:
    pieces = np.fromiter({feature for line in lines for feature in line.features}, np.uint32)
    hashes = [word_hashes({*heading, *words}), pieces]
    if heading:
        hashes += [as_subject(word_hashes(set(heading))), grams(heading)]
    return np.concatenate(hashes)


def _weightiest(found: list[LogLine]) -> list[LogLine]:
    distinct: dict[tuple[str, ...], LogLine] = {}
    for item in found:
        distinct.setdefault(item.line.tokens, item)
    return sorted(distinct.values(), key=lambda item: -item.line.weight)[:MOST_LINES]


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
