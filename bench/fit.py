"""Refit every weight, and print cross-validated figures and an ablation table.

    uv run python -m bench.fit DATA

See bench/labelled.py and bench/answers.py for what DATA holds.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bench import answers, labelled
from bench.labelled import Case
from bench.pairwise import Question, cross_validate, fit
from search import rank
from search.reply import Request
from search.searcher import Searcher

ABLATIONS = {
    "nothing": (),
    "log lines": ("line",),
    "TF-IDF cosines": (" in ",),
    "BM25 and coverage": ("bm25", "present"),
    "runs of letters": ("letters",),
    "distinctness": ("distinctness",),
    "newness": ("newness",),
    "size": ("size",),
}


def questions(searcher: Searcher, cases: Sequence[Case]) -> list[Question]:
    found = []
    for case in cases:
        _, (ranked,) = searcher.rankings(case.request)
        threads = (profile.card().result.message_ids for profile in ranked.pool.profiles)
        right = np.array([case.is_answered_by(thread) for thread in threads], bool)
        found.append(Question(case.task, case.group, np.array([*ranked.inputs.values()]).T, right))
    return found


def right_when_strong(data: Path, work: Path) -> None:
    """Each third of the causes in turn is left out of the knowledge base."""
    right, asked = [], 0
    for left_out in range(3):
        searcher, cases = labelled.captures(data, work, 2, left_out)
        asked += len(cases)
        for case in cases:
            for first in searcher.search(case.request).results[:1]:
                # Tickets have no labels, so a match to one cannot be judged.
                if first.confidence == "strong" and first.subject == labelled.SUBJECT:
                    right.append(case.is_answered_by(first.message_ids))
    print(f"strong for {len(right) / asked:.3f} of captures, and then right {np.mean(right):.3f}")


def main(data: Path, work: Path) -> None:
    sets = [*labelled.linked_threads(data, work)]
    sets += [labelled.captures(data, work, poster) for poster in (1, 2)]
    asked = [question for searcher, cases in sets for question in questions(searcher, cases)]
    names = list(sets[0][0].rankings(Request("names"))[1][0].inputs)

    print(
        "| Left out | Lists, MRR@10 | Titanium, MRR@10 | Captures, right first |\n|---|---|---|---|"
    )
    for label, parts in ABLATIONS.items():
        kept = np.flatnonzero([not any(part in name for part in parts) for name in names])
        ranks = cross_validate(asked, kept)
        figures = ranks["lists"], ranks["titanium"], np.equal(ranks["pastes"], 1)
        print(f"| {label} |", *(f"{np.mean(figure):.3f} |" for figure in figures), flush=True)

    fitted = zip(names, fit(asked, np.arange(len(names))).round(2).tolist(), strict=True)
    rank.WEIGHTS.write_text(json.dumps(dict(fitted), indent=2) + "\n")
    rank.weights.cache_clear()
    right_when_strong(data, work)


if __name__ == "__main__":
    answers.fit(Path(sys.argv[1]))  # first, since indexes hold the answers
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
