"""Scoring candidates: a weighted sum of signals, with weights that bench/fit.py has fitted."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from search import confidence, signals
from search.arrays import Floats, Indices
from search.matching import Matches
from search.paste import RECOGNISED, Paste
from search.profile import Pool
from search.signals import Signals
from search.words import Words

WEIGHTS = Path(__file__).with_name("weights.json")
FAINT = 0.05  # keeps the best of a poor field from looking good
# These are policy, which the labelled data cannot teach.
OUTCOME, SURE_OUTCOME = 0.3, 0.7  # for each step from unanswered to solved
SAME_ERROR = 3.0  # in a question in prose; for a bare log, the fitted weights see to it
KNOWN_LINE = 8.0  # a note whose message is in the paste, over one that only shares its words
EVERYDAY, USUAL_SIZE = 0.8, 4  # a note that is asked for in many ways is met more often
NOTE_WORDS = 0.3  # a note's prose says little about a log, beside its messages


class Ranked(NamedTuple):
    pool: Pool
    found: Matches
    signals: Signals  # as measured
    inputs: Signals  # as the weights take them
    strength: Floats  # of each key line (rows) in each candidate
    levels: Indices  # of confidence
    scores: Floats


@cache
def weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def rank(words: Words, paste: Paste, pools: Sequence[Pool], now: int) -> list[Ranked]:
    """Likeness in words means little in itself, so it is taken relative to the best candidate's."""
    worded = [signals.word_signals(words, pool) for pool in pools]
    best = {name: max(each[name].max(initial=0) for each in worded) + FAINT for name in worded[0]}
    return [_ranked(paste, *each, best, now) for each in zip(pools, worded, strict=True)]


def _ranked(paste: Paste, pool: Pool, worded: Signals, best: dict[str, float], now: int) -> Ranked:
    found = signals.line_matches(paste, pool)
    measured = worded | signals.line_signals(paste, pool, found) | signals.prior_signals(pool, now)
    strength = confidence.of_lines(paste, pool, found)
    levels = confidence.of_paste(paste, pool, strength, measured)

    # Each signal has one weight for a question in prose, and another for a bare log.
    log, prose = paste.log_share, 1 - paste.log_share
    scale = prose + log * NOTE_WORDS if pool.notes else 1
    plain = measured | {name: values * (scale / best[name]) for name, values in worded.items()}
    inputs = {f"prose: {name}": values * prose for name, values in plain.items()}
    inputs |= {f"log: {name}": values * log for name, values in plain.items()}
    fitted = np.array([weights().get(name, 0) for name in inputs]) @ np.array([*inputs.values()])

    sure = levels == confidence.STRONG
    # However old, a thread with the same error must not lose to newer ones for its age alone.
    lost_to_age = measured["newness"].max(initial=-1) - measured["newness"][sure].max(initial=-1)
    lift = prose * (SAME_ERROR + weights()["prose: newness"] * lost_to_age)
    policy = OUTCOME * pool.outcomes + sure * (lift + log * SURE_OUTCOME * pool.outcomes)
    if pool.notes:
        recognised = strength.max(axis=0, initial=0) >= RECOGNISED  # a general note's line too
        policy += prose * (EVERYDAY * np.log(pool.sizes / USUAL_SIZE) + KNOWN_LINE * recognised)
    return Ranked(pool, found, measured, inputs, strength, levels, fitted + policy)
