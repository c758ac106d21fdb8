"""From scores to what the user is told: results, their confidence, and the distinct errors."""

import math

import numpy as np
from msgspec.structs import replace

from kb import htcondor
from search.paste import Paste
from search.rank import Ranked
from search.reply import MatchedLine, Result

MOST_MATCHED_LINES = 4
MOST_ERRORS = 12
RESULTS_PER_ERROR = 3


def result(paste: Paste, ranked: Ranked, n: int, version: str | None) -> Result:
    pool = ranked.pool
    card = pool.profiles[n].card()
    found = ranked.found.where(
        (pool.line_owner[ranked.found.known] == n) & (ranked.found.likeness > 0.5)
    )
    worth = paste.focus[found.pasted] * found.strength
    first = int(pool.line_owner.searchsorted(n))
    pairs = {}
    for k in np.argsort(-worth, kind="stable"):
        line = card.lines[found.known[k] - first]
        pairs.setdefault(
            found.pasted[k], MatchedLine(paste.lines[found.pasted[k]].text, line.text, line.quoted)
        )
    best = worth.max(initial=0)
    old = card.result.version
    return replace(
        card.result,
        score=round(1 / (1 + math.exp(4 - ranked.scores[n] / 2)), 4),
        confidence="strong" if best > 0.6 else "possible" if best > 0.3 else "weak",
        matched_lines=tuple(pairs.values())[:MOST_MATCHED_LINES],
        outdated=bool(old and version and htcondor.far_older(old, version)),
    )
