"""Scoring candidates: a weighted sum of signals, with weights that bench/fit.py has fitted."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from search import signals
from search.arrays import Floats
from search.matching import Matches
from search.paste import Paste
from search.profile import Pool
from search.signals import Signals
from search.words import Words

WEIGHTS = Path(__file__).with_name("weights.json")
FAINT = 0.05  # keeps the best of a poor field from looking good
OUTCOME = 0.15  # for each step from unanswered to solved: enough to settle equal matches


class Ranked(NamedTuple):
    pool: Pool
    found: Matches
    signals: Signals  # as measured
    inputs: Signals  # as the weights take them
    scores: Floats


@cache
def weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def rank(words: Words, paste: Paste, pools: Sequence[Pool], now: int) -> list[Ranked]:
    """Likeness in words means little in itself, so it is taken relative to the best candidate's.

    Each signal has one weight for a question in prose, and another for a bare log.
    """
    worded = [signals.word_signals(words, pool) for pool in pools]
    best = {name: max(each[name].max(initial=0) for each in worded) + FAINT for name in worded[0]}
    shares = {"prose": 1 - paste.log_share, "log": paste.log_share}
    rankings = []
    for pool, by_words in zip(pools, worded, strict=True):
        found = signals.line_matches(paste, pool)
        others = signals.line_signals(paste, pool, found) | signals.prior_signals(pool, now)
        plain = {name: values / best[name] for name, values in by_words.items()} | others
        inputs = {
            f"{kind}: {k}": v * share for kind, share in shares.items() for k, v in plain.items()
        }
        scores = np.array([weights().get(name, 0) for name in inputs]) @ np.array(
            [*inputs.values()]
        )
        rankings.append(
            Ranked(pool, found, by_words | others, inputs, scores + OUTCOME * pool.outcomes)
        )
    return rankings
