"""Fit the weights that rank a thread's answers, and print cross-validated figures.

    uv run python -m bench.answers DATA

DATA holds NAME.answers.jsonl, the replies that a forum's users accepted, beside NAME.tar.xz.
"""

import json
import sys
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import run
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold

from kb import zones
from kb.answers import WEIGHTS, Features, offers, rank
from kb.feedback import feedback
from kb.records import Post
from kb.store import reading
from kb.survivors import survivors
from kb.turns import conversation

REGULARISATION = 0.3
GROUPS = {
    "length": ("length",),
    "content": ("code", "link", "overlap", "advice", "asks", "request", "same_here", "about_self"),
    "position": ("first_helper", "after_solved"),
    "the asker's response": ("confirmed", "thanked", "contested"),
    "the asker's own fix": ("by_asker", "own_fix", "last_word"),
}


# A thread's offers, and whether each was accepted. If none was, the thread counts as a miss.
Example = list[tuple[Features, bool]]


def fit(data: Path) -> None:
    examples = [each for labels in sorted(data.glob("*.answers.jsonl")) for each in load(labels)]
    if not examples:
        sys.exit(f"{data} holds no *.answers.jsonl")
    print(f"answers: {len(examples)} threads; accepted reply first, 5-fold, 5 times over")
    print(f"  {'all features':32}{cross_validated(examples):.3f}")
    for group, names in GROUPS.items():
        blank: dict[str, Any] = dict.fromkeys(names, False)
        ablated = [[(offer._replace(**blank), good) for offer, good in each] for each in examples]
        print(f"  {'without ' + group:32}{cross_validated(ablated):.3f}")
    weights = dict(zip(Features._fields, learn(examples), strict=True))
    WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")


def load(labels: Path) -> Iterator[Example]:
    rows = map(json.loads, labels.read_text().splitlines())
    accepted = {row["question"]: row["accepted"] for row in rows}
    with TemporaryDirectory() as scratch:
        mail, db = Path(scratch, "mail"), Path(scratch, "db")
        with tarfile.open(labels.with_name(labels.name.replace("answers.jsonl", "tar.xz"))) as tar:
            tar.extractall(mail, filter="data")
        run(["condor-kb", "ingest", "--db", db, mail], check=True, capture_output=True)
        with reading(db) as store:
            for posts in map(store.posts, store.thread_ids()):
                if right := accepted.get(posts[0].message.message_id):
                    yield example(posts, right)


def example(posts: Sequence[Post], right: list[str]) -> Example:
    split = [zones.split(post.message.text) for post in posts]
    turns = conversation(posts, split, survivors(split))
    found = offers(turns, feedback(turns))
    return [(offer, turns[n].post.message.message_id in right) for n, offer in found]


def learn(examples: Sequence[Example]) -> list[float]:
    """Logistic regression on accepted-minus-other pairs, each thread weighing the same."""
    pairs, shares = [], []
    for each in examples:
        own = [np.subtract(a, b, dtype=float) for a, good in each for b, ok in each if good > ok]
        pairs += own
        shares += [1 / len(own) for _ in own]
    model = LogisticRegression(C=REGULARISATION, fit_intercept=False)
    both_ways = np.vstack([pairs, np.negative(pairs)])
    model.fit(both_ways, np.repeat([1, 0], len(pairs)), sample_weight=shares * 2)
    return [round(float(weight), 3) for weight in model.coef_[0]]


def cross_validated(examples: Sequence[Example]) -> float:
    hits = []
    for train, test in RepeatedKFold(n_splits=5, n_repeats=5, random_state=0).split(
        range(len(examples))
    ):
        weights = learn([examples[n] for n in train])
        for each in (examples[n] for n in test):
            hits.append(bool(each) and max(each, key=lambda it: rank(it[0], weights))[1])
    return float(np.mean(hits))


if __name__ == "__main__":
    fit(Path(sys.argv[1]))
