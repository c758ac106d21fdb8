"""The evidence that each candidate is about the pasted fault. docs/ranking.md explains them."""

import math

import numpy as np

from search.arrays import Floats, Hashes, greatest, totals
from search.matching import Matches, match
from search.paste import Paste
from search.profile import Pool
from search.query import UNDATED
from search.words import Words

Signals = dict[str, Floats]

SKETCH = 1024  # dimensions into which candidates are hashed to compare them with each other
TRIVIAL = 0.15  # the rarity of a word such as "the", which alone makes no match
TYPICAL_DISTINCTNESS = 0.75
UNDATED_AGE = 365  # a note, or an undated post, ranks as last year's thread would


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
    size = len(pool)
    here, there = pool.words.haystack.find(words.hashes)
    owner = pool.words.owner[there]
    in_subject = np.flatnonzero(there - pool.words.starts[owner] < pool.subjects.sizes[owner])
    counts = pool.counts[there].astype(np.float64)
    counts[in_subject] += 3
    saturated = counts / (counts + 0.7 + pool.lengths[owner] / 350)
    ours, theirs = pool.subjects.haystack.find(words.hashes)

    def cosine(weights: Floats) -> Floats:
        return totals(owner, weights[here] * pool.vectors[there], size) / _norm(weights)

    def of_subject(values: Floats) -> Floats:
        return totals(pool.subjects.owner[theirs], values, size)

    def covered(ours: Floats, theirs: Floats) -> Floats:
        return totals(owner, ours[here] * theirs, size) / (float(ours.sum()) + 1e-9)

    def letters(grams: Hashes) -> Floats:
        idf = pool.rarity.idf(grams)
        ours, theirs = pool.grams.haystack.find(grams)
        products = idf[ours] * pool.gram_vectors[theirs]
        return totals(pool.grams.owner[theirs], products, size) / _norm(idf)

    # A word that most candidates share does not choose between them.
    telling = np.log((size + 1) / (np.bincount(here, minlength=len(words.hashes)) + 0.5))
    return {
        "text in thread": cosine(words.whole * np.sqrt(words.topicality)),
        "title in thread": cosine(words.title),
        "text in subject": of_subject(words.whole[ours] * pool.subject_vectors[theirs])
        / _norm(words.whole),
        "subject in text": of_subject(pool.subject_shares[theirs]),
        "title bm25": covered(words.title, saturated),
        "opening bm25": covered(words.opening * words.topicality, saturated),
        "telling words bm25": covered(words.stressed * telling, saturated),
        "words present": totals(owner, words.idf[here], size) / (float(words.idf.sum()) + TRIVIAL),
        "title letters": letters(words.title_grams),
        "opening letters": letters(words.opening_grams),
        "distinctness": _distinctness(pool),
    }


def _distinctness(pool: Pool) -> Floats:
    """Low for one of many look-alikes, such as posts from a template, which match anything."""
    if pool.notes or not len(pool):
        return np.full(len(pool), TYPICAL_DISTINCTNESS)
    main = np.flatnonzero(pool.vectors > 0.03)
    hashes = pool.words.hashes[main]
    signed = np.copysign(pool.vectors[main], hashes.view(np.int32), dtype=np.float32)
    sketches = np.zeros((len(pool), SKETCH), np.float32)
    np.add.at(sketches.ravel(), pool.words.owner[main] * SKETCH + hashes % SKETCH, signed)
    alike = sketches @ sketches.T
    np.fill_diagonal(alike, 0)
    distinct: Floats = 1 - np.sort(alike)[:, -5:].mean(axis=1, dtype=np.float64)
    return distinct


def _norm(vector: Floats) -> float:
    return math.sqrt(vector @ vector) + 1e-9


def prior_signals(pool: Pool, now: int) -> Signals:
    days = np.where(pool.times == UNDATED, UNDATED_AGE, np.maximum(now - pool.times, 0) / 86400)
    return {"newness": -np.log1p(days) / 10, "size": np.log(pool.sizes) / 10}
