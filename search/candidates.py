"""Asking the engine for the threads that are worth ranking."""

import numpy as np

from kb.identity import canonical_list
from search.arrays import Floats, Indices
from search.engine import View
from search.matching import PAIR
from search.paste import Paste
from search.profile import PROFILE, Pool
from search.query import Either, Every, Period, Query, Tag, Terms
from search.rarity import Rarity
from search.words import Words

WORDS, PAIRS = 36, 32  # the most telling terms find the same threads as all do, much sooner
BY_LINES, BY_ERROR = 30, 5  # threads
# Newness counts in ranking but not in an engine's score, so recent threads are asked for apart.
BY_WORDS = {None: 70, 1500: 40, 200: 25, 20: 10}  # days back: threads


def candidates(
    view: View,
    rarity: Rarity,
    words: Words,
    paste: Paste,
    filters: tuple[Query, ...],
    now: int,
    wanted: int,
) -> Pool:
    """A log is sought more by its lines, and a question more by its words."""
    log = paste.log_share
    text = _by_words(words, rarity)
    queries: list[tuple[Query, int]] = []
    for days, threads in BY_WORDS.items():
        lately = (Period(now - days * 86400, None),) if days else ()
        most = max(round(threads * (1 - log / 2)), 0 if days else wanted)
        queries.append((Every((text,), filters + lately), most))
    if paste.errors or log > 0.5:
        by_lines = _by_lines(paste, paste.focus**2, PAIRS)
        queries.append((Every((by_lines,), filters), round(BY_LINES * (0.3 + 0.7 * log))))
    if len(paste.errors) > 1:  # so that a common error cannot crowd out the others' threads
        for line in paste.errors:
            by_line = _by_lines(paste, np.eye(len(paste.lines))[line], PAIRS // 4)
            queries.append((Every((by_line,), filters), BY_ERROR))
    return Pool(sorted(map(PROFILE.decode, view.candidates(queries)), key=lambda p: p.id), rarity)


def _by_words(words: Words, rarity: Rarity) -> Query:
    worth = words.stressed
    top = _top(worth * (rarity.count(words.hashes) > 0), WORDS)
    text = {words.terms[n]: float(worth[n]) for n in top}
    subject = {term: weight / 3 for term, weight in list(text.items())[: WORDS // 3]}
    return Either((Terms("text", text), Terms("subject", subject)))


def _by_lines(paste: Paste, emphasis: Floats, most: int) -> Query:
    sought = paste.sought
    share = emphasis[paste.stands_for] * paste.worth**2 / np.sqrt(sought.mass)
    worth = share[sought.line] * sought.weights * ((sought.hashes & PAIR) > 0)
    return Terms(
        "lines", {f"{sought.hashes[n]:x}": float(worth[n]) for n in _top(worth, most)[::-1]}
    )


def _top(worth: Floats, most: int) -> Indices:
    order = np.argsort(-worth, kind="stable")[:most]
    return order[worth[order] > 0]


def filters(before: int | None, list_name: str | None) -> tuple[Query, ...]:
    period = () if before is None else (Period(None, before),)
    return (*period, Tag("list", canonical_list(list_name))) if list_name else period
