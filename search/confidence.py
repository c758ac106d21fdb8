"""How sure a match is. Unlike a score, this does not depend on what else was found."""

import numpy as np

from search.paste import Paste
from search.rank import Ranked
from search.rarity import Floats, Indices
from search.reply import Confidence
from search.signals import by_line

LEVELS: tuple[Confidence, ...] = ("weak", "possible", "strong")
WEAK, POSSIBLE, STRONG = range(3)

ALIKE, SIMILAR = 0.72, 0.45  # the strength of a pair of lines
DECISIVE = 0.85  # of the best focus
OWN_LINES = 0.5


def of_lines(paste: Paste, ranked: Ranked) -> Floats:
    """Each key line's strength in each candidate. A general note is never more than similar."""
    strength = ranked.found.strength
    if ranked.pool.notes:
        strength = strength * ranked.pool.line_weights[ranked.found.known]
    return by_line(paste, ranked.pool, ranked.found, strength)


def of_line(strength: Floats) -> Indices:
    return (strength >= SIMILAR).astype(np.intp) + (strength >= ALIKE)


def of_paste(paste: Paste, ranked: Ranked, strength: Floats) -> Indices:
    """Strong needs the same decisive error; words alone can make a match no more than possible."""
    if paste.healthy:
        return np.zeros(len(ranked.pool), np.intp)
    errors = np.array(list(paste.errors), np.intp)
    levels = of_line(strength[errors].max(axis=0, initial=0))
    decisive = errors[paste.focus[errors] >= DECISIVE * paste.focus.max(initial=0)]
    sure = strength[decisive].max(axis=0, initial=0) >= ALIKE
    signals = ranked.signals
    worded = (signals["words present"] >= 0.75) | (signals["text in thread"] >= 0.3)
    worded &= paste.log_share < 0.5 or len(paste.lines) < 2
    return np.where(sure, STRONG, np.maximum(np.minimum(levels, POSSIBLE), worded))
