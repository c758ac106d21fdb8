"""The evidence that each candidate is about the pasted fault. docs/ranking.md explains them."""

import numpy as np

from search.matching import Matches, greatest, join, match, totals
from search.paste import Paste
from search.profile import ALL, DAMPED, QUESTION, SUBJECT, Pool
from search.query import UNDATED
from search.rarity import Floats, Hashes
from search.words import Words

Signals = dict[str, Floats]

UNDATED_AGE, NOTE_SIZE = 365, 4  # a note, or an undated post, ranks as last year's thread would


def line_matches(paste: Paste, pool: Pool) -> Matches:
    if pool.notes:
        return paste.note_matches  # found already, since they decide which lines are key
    found = match(paste.sought, pool.lines)
    return found._replace(
        pasted=paste.stands_for[found.pasted], likeness=found.likeness * paste.worth[found.pasted]
    )


def by_line(paste: Paste, pool: Pool, found: Matches, values: Floats) -> Floats:
    """The best value for each key line (rows) in each candidate (columns)."""
    shape = len(paste.lines), len(pool)
    cells = found.pasted * len(pool) + pool.line_owner[found.known]
    return greatest(cells, values, shape[0] * shape[1]).reshape(shape)


def line_signals(paste: Paste, pool: Pool, found: Matches) -> Signals:
    strength = by_line(paste, pool, found, found.strength) ** 2
    focus, sharp = paste.focus, paste.focus**4
    top = focus.max(initial=0)
    theirs = pool.line_weights**2
    if pool.notes:  # a note's lines are alternatives, so one is as good as all
        echoed = found.likeness * theirs[found.known] * focus[found.pasted]
        its_lines = greatest(pool.line_owner[found.known], echoed, len(pool))
    else:
        echoed = greatest(found.known, found.likeness, len(theirs)) * theirs
        mass = totals(pool.line_owner, theirs, len(pool))
        its_lines = top * totals(pool.line_owner, echoed, len(pool)) / (mass + 0.1)
    return {
        "best line": (focus[:, None] * strength).max(axis=0, initial=0),
        "key lines": top * (sharp @ strength) / (sharp.sum() + 1e-9),
        "all lines": top * (focus @ strength) / (focus.sum() + 1e-9),
        "its lines": its_lines,
    }


def word_signals(words: Words, pool: Pool) -> Signals:
    here, there = join(words.hashes, pool.words.hashes)
    owner, counts = pool.words.owner[there], pool.counts[there]
    saturated = counts[:, ALL] / (counts[:, ALL] + 0.5 + pool.lengths[owner] / 400)

    def cosine(ours: Floats, part: int) -> Floats:
        products = ours[here] * DAMPED.take(counts[:, part]) * words.idf[here]
        return totals(owner, products, len(pool)) / (pool.norms[part] * (ours @ ours + 1e-9) ** 0.5)

    def covered(ours: Floats, theirs: Floats) -> Floats:
        return totals(owner, ours[here] * theirs, len(pool)) / (ours.sum() + 1e-9)

    def letters(grams: Hashes) -> Floats:
        idf = pool.rarity.idf(grams)
        ours, theirs = join(grams, pool.grams.hashes)
        products = totals(pool.grams.owner[theirs], idf[ours] ** 2, len(pool))
        return products / (pool.gram_norms * (idf @ idf + 1e-9) ** 0.5)

    topical = words.whole * words.topicality
    return {
        "text in thread": cosine(words.whole, ALL),
        "text in question": cosine(words.whole, QUESTION),
        "text in subject": cosine(words.whole, SUBJECT),
        "topic in thread": cosine(topical, ALL),
        "topic in subject": cosine(topical, SUBJECT),
        "title in thread": cosine(words.title, ALL),
        "title bm25": covered(words.title, saturated),
        "opening bm25": covered(words.opening * words.topicality, saturated),
        "rare words bm25": covered(words.whole * words.idf, saturated),
        "words present": covered(words.whole, np.ones(len(here))),
        "title letters": letters(words.title_grams),
        "opening letters": letters(words.opening_grams),
    }


def prior_signals(pool: Pool, now: int) -> Signals:
    days = np.where(pool.times == UNDATED, UNDATED_AGE, np.maximum(now - pool.times, 0) / 86400)
    sizes = np.where(pool.notes, NOTE_SIZE, pool.sizes)
    return {"newness": -np.log1p(days) / 10, "size": np.log(sizes) / 10}
