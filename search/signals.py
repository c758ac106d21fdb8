"""The evidence that a candidate is about the pasted fault: one row of numbers for each."""

import numpy as np

from search.matching import Matches, greatest, join, match, totals
from search.paste import Paste
from search.profile import ALL, DAMPED, QUESTION, SUBJECT, Pool
from search.query import UNDATED
from search.rarity import Floats

UNKNOWN_AGE = 1000  # days


def thread_matches(paste: Paste, pool: Pool) -> Matches:
    found = match(paste.sought, pool.lines)
    return found._replace(
        pasted=paste.stands_for[found.pasted], likeness=found.likeness * paste.worth[found.pasted]
    )


def by_line(paste: Paste, pool: Pool, found: Matches, values: Floats) -> Floats:
    """The best value for each key line (rows) in each candidate (columns)."""
    cells = found.pasted * len(pool) + pool.line_owner[found.known]
    return greatest(cells, values, len(paste.lines) * len(pool)).reshape(
        len(paste.lines), len(pool)
    )


def line_signals(paste: Paste, pool: Pool, found: Matches) -> dict[str, Floats]:
    strength = by_line(paste, pool, found, found.strength)
    focus, sharp = paste.focus, paste.focus**4
    top = focus.max(initial=0)
    theirs = pool.line_weights**2
    echoed = greatest(found.known, found.likeness, len(theirs)) * theirs
    mass = totals(pool.line_owner, theirs, len(pool))
    return {
        "best line": (focus[:, None] * strength).max(axis=0, initial=0),
        "best line sq": (focus[:, None] * strength**3).max(axis=0, initial=0),
        "key lines": top * (sharp @ strength**2) / (sharp.sum() + 1e-9),
        "all lines": top * (focus @ strength**2) / (focus.sum() + 1e-9),
        "its lines": top * totals(pool.line_owner, echoed, len(pool)) / (mass + 0.1),
    }


def word_signals(paste: Paste, pool: Pool) -> dict[str, Floats]:
    idf = pool.rarity.idf(paste.hashes)
    whole, title = paste.damped * idf, paste.in_title * idf
    here, there = join(paste.hashes, pool.words.hashes)
    owner, counts = pool.words.owner[there], pool.counts[there]

    def summed(ours: Floats, theirs: Floats) -> Floats:
        return totals(owner, ours[here] * theirs, len(pool))

    def cosine(ours: Floats, part: int) -> Floats:
        norms = pool.word_norms[part] * (np.linalg.norm(ours) + 1e-9)
        return summed(ours, DAMPED.take(counts[:, part]) * idf[here]) / norms

    saturated = counts[:, ALL] / (counts[:, ALL] + 0.5 + pool.lengths[owner] / 400)
    gram_idf = pool.rarity.idf(paste.grams)
    ours, theirs = join(paste.grams, pool.grams.hashes)
    letters = totals(pool.grams.owner[theirs], gram_idf[ours] ** 2, len(pool))
    return {
        "text~thread": cosine(whole, ALL),
        "text~question": cosine(whole, QUESTION),
        "text~subject": cosine(whole, SUBJECT),
        "title~thread": cosine(title, ALL),
        "title~question": cosine(title, QUESTION),
        "title~subject": cosine(title, SUBJECT),
        "text bm25": summed(whole, saturated) / (whole.sum() + 1e-9),
        "title bm25": summed(title, saturated) / (title.sum() + 1e-9),
        "subject letters": letters / pool.gram_norms / (np.linalg.norm(gram_idf) + 1e-9),
    }


def prior_signals(pool: Pool, now: int) -> dict[str, Floats]:
    time, size = np.array([(p.time, p.size) for p in pool.profiles], float).reshape(-1, 2).T
    days = np.where(time == UNDATED, UNKNOWN_AGE, np.maximum(now - time, 0) / 86400)
    return {"age": np.log1p(days) / 10, "size": np.log(np.maximum(size, 1)) / 10}
