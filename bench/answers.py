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
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedKFold

from kb import zones
from kb.answers import WEIGHTS, Features, offers
from kb.feedback import feedback
from kb.records import Post
from kb.store import reading
from kb.survivors import survivors
from kb.turns import conversation

REGULARISATION = 0.3
GROUPS = {
    "length": ("length",),
    "content": ("code", "link", "overlap", "advice", "asks", "request", "same_here", "about_self"),
    "position": ("first", "first_helper", "rounds", "after_solved"),
    "the asker's response": ("confirmed", "thanked", "contested"),
    "the asker's own fix": ("by_asker", "own_fix", "last_word"),
}


class Example(NamedTuple):
    """A thread's offers. It may have none that was accepted, and then counts as a miss."""

    features: NDArray[np.float64]
    accepted: NDArray[np.bool_]


def fit(data: Path) -> None:
    examples = [each for labels in sorted(data.glob("*.answers.jsonl")) for each in load(labels)]
    if not examples:
        sys.exit(f"{data} holds no *.answers.jsonl")
    print(f"answers: {len(examples)} threads; accepted reply first, 5-fold, 5 times over")
    print(f"  {'all features':32}{cross_validated(examples):.3f}")
    for group, names in GROUPS.items():
        kept = [name not in names for name in Features._fields]
        ablated = [Example(each.features[:, kept], each.accepted) for each in examples]
        print(f"  {'without ' + group:32}{cross_validated(ablated):.3f}")
    weights = dict(zip(Features._fields, learn(examples).round(3).tolist(), strict=True))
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
    found = dict(offers(turns, feedback(turns)))
    return Example(
        np.array(list(found.values()), float).reshape(-1, len(Features._fields)),
        np.array([turns[n].post.message.message_id in right for n in found], bool),
    )


def learn(examples: Sequence[Example]) -> NDArray[np.float64]:
    """Logistic regression on accepted-minus-other pairs, each thread weighing the same."""
    pairs, shares = [], []
    for features, accepted in examples:
        differences = [good - bad for good in features[accepted] for bad in features[~accepted]]
        pairs += differences
        shares += [1 / len(differences) for _ in differences]
    model = LogisticRegression(C=REGULARISATION, fit_intercept=False)
    both_ways = np.vstack([pairs, np.negative(pairs)])
    model.fit(both_ways, np.repeat([1, 0], len(pairs)), sample_weight=shares * 2)
    return np.asarray(model.coef_[0])


def cross_validated(examples: Sequence[Example]) -> float:
    hits = []
    for train, test in RepeatedKFold(n_splits=5, n_repeats=5, random_state=0).split(
        range(len(examples))
    ):
        weights = learn([examples[n] for n in train])
        for features, accepted in (examples[n] for n in test):
            hits.append(accepted.any() and accepted[np.argmax(features @ weights)])
    return float(np.mean(hits))


if __name__ == "__main__":
    fit(Path(sys.argv[1]))
