"""Asking the engine for the threads that are worth ranking."""

import numpy as np

from search.engine import View
from search.matching import PAIR
from search.paste import Paste
from search.profile import PROFILE, Pool
from search.query import Either, Every, Period, Query, Tag, Terms
from search.rarity import Rarity

WORDS, PAIRS = 24, 40  # the most telling terms are enough to find candidates, and much quicker
BY_WORDS, RECENT, BY_LINES = 50, 25, 25  # threads
LATELY = 120 * 86400  # seconds


def candidates(
    view: View,
    rarity: Rarity,
    paste: Paste,
    now: int,
    filters: tuple[Query, ...],
    wanted: int,
) -> Pool:
    worth = paste.damped * rarity.idf(paste.hashes) * (1 + paste.in_title)
    held = np.flatnonzero(rarity.count(paste.hashes))
    top = held[np.argsort(-worth[held], kind="stable")[:WORDS]]
    weights = {paste.words[n]: float(worth[n]) for n in top}
    titled = {paste.words[n]: float(worth[n]) / 2 for n in top if paste.in_title[n]}
    words = Either((Terms("text", weights), Terms("subject", titled)))
    queries: list[tuple[Query, int]] = [
        (Every((words,), filters), max(BY_WORDS, wanted)),
        (Every((words,), (*filters, Period(now - LATELY, None))), RECENT),
    ]
    sought = paste.sought
    emphasis = (paste.focus[paste.stands_for] * paste.worth) ** 2 / np.sqrt(sought.mass)
    worth = emphasis[sought.line] * sought.weights * ((sought.hashes & PAIR) > 0)
    top = np.argsort(-worth, kind="stable")[:PAIRS]
    if pairs := {f"{sought.hashes[n]:x}": float(worth[n]) for n in top[::-1] if worth[n] > 0}:
        queries.append((Every((Terms("lines", pairs),), filters), BY_LINES))
    profiles = sorted(map(PROFILE.decode, view.candidates(queries)), key=lambda p: p.id)
    return Pool(profiles, rarity)


def filters(before: int | None, list_name: str | None) -> tuple[Query, ...]:
    period = () if before is None else (Period(None, before),)
    return (*period, Tag("list", list_name.lower())) if list_name else period
