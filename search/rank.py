"""Scoring candidates, with weights that bench/fit.py has fitted."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from search import signals
from search.matching import Matches
from search.paste import Paste
from search.profile import Pool
from search.rarity import Floats

WEIGHTS = Path(__file__).with_name("weights.json")


@cache
def weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))


def evidence(paste: Paste, pool: Pool, found: Matches, now: int) -> dict[str, Floats]:
    """Each signal counts differently for a bare log than for a question in prose."""
    words = signals.word_signals(paste, pool)
    plain = (
        words
        | {f"{k} root": np.sqrt(v) for k, v in words.items()}
        | signals.prior_signals(pool, now)
    )
    plain |= signals.line_signals(paste, pool, found)
    log = paste.machine
    return {f"{name}, prose": values * (1 - log) for name, values in plain.items()} | {
        f"{name}, log": values * log for name, values in plain.items()
    }


class Ranked(NamedTuple):
    pool: Pool
    found: Matches
    scores: Floats
    evidence: dict[str, Floats]


def rank(paste: Paste, pool: Pool, found: Matches, now: int) -> Ranked:
    rows = evidence(paste, pool, found, now)
    scores = np.array([weights().get(name, 0.0) for name in rows]) @ np.array(list(rows.values()))
    return Ranked(pool, found, scores, rows)
