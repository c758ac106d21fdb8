"""How sure a match is. Unlike a score, this does not depend on what else was found."""

import numpy as np

from search.arrays import Floats, Indices
from search.matching import Matches
from search.notebook import GENERAL
from search.paste import NO_MORE, Paste
from search.profile import Pool
from search.reply import Confidence
from search.signals import Signals, by_line

LEVELS: tuple[Confidence, ...] = ("weak", "possible", "strong")
WEAK, POSSIBLE, STRONG = range(3)

# The strength of a pair of lines. A note's wording is chosen to be specific, so it needs less.
SAME, SAME_AS_NOTE, SIMILAR = 0.78, 0.73, 0.45
DECISIVE = 0.85  # of the best focus
ACCOUNTED_FOR = 0.62  # of the key lines: look-alike faults share one line, and differ in the next
MOST_WORDS, SOME_WORDS = 0.75, 0.4  # of the paste's; some are enough in a text that is close
CLOSE_TEXT = 0.3
WORDS_IN_NOTE = 0.6  # a note is short, so it lacks many of a question's words


def of_lines(paste: Paste, pool: Pool, found: Matches) -> Floats:
    """Each key line's strength in each candidate. One with many causes is at most similar."""
    if pool.notes:
        cut_short = paste.vague[found.pasted] & (found.likeness < NO_MORE)
        weight = np.where(cut_short, GENERAL, pool.line_weights[found.known])
    else:
        weight = np.where(paste.vague[found.pasted], GENERAL, 1.0)
    return by_line(paste, pool, found, found.strength * weight)


def of_line(pool: Pool, strength: Floats) -> Indices:
    same = SAME_AS_NOTE if pool.notes else SAME
    return (strength >= SIMILAR).astype(np.intp) + (strength >= same)


def of_paste(paste: Paste, pool: Pool, strength: Floats, signals: Signals) -> Indices:
    """Strong needs the same decisive error; words alone make a match no more than possible."""
    if paste.healthy:
        return np.full(len(pool), WEAK)
    top = paste.focus.max(initial=0)
    errors = np.array(list(paste.errors), np.intp)
    by_error = of_line(pool, strength[errors])
    sure = (by_error[paste.focus[errors] >= DECISIVE * top] == STRONG).any(axis=0)
    if not pool.notes:
        sure &= signals["key lines"] >= ACCOUNTED_FOR * top
    needed = np.where(signals["text in thread"] >= CLOSE_TEXT, SOME_WORDS, MOST_WORDS)
    worded = signals["words present"] >= (WORDS_IN_NOTE if pool.notes else needed)
    worded &= paste.log_share < 1 or len(paste.lines) < 2
    return np.where(sure, STRONG, np.where(worded | by_error.any(axis=0), POSSIBLE, WEAK))
