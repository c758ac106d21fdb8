"""Fitting and cross-validating a linear ranker."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from search.arrays import Floats, Indices

FOLDS, ROUNDS = 5, 4
STRENGTH = 300.0  # scikit-learn's C: the less, the more weights are shrunk


class Question(NamedTuple):
    task: str
    group: str
    inputs: Floats  # a row for each candidate
    right: NDArray[np.bool]


def fit(questions: Sequence[Question], columns: Indices) -> Floats:
    """Each task counts equally. No weight is negative: more likeness may never lower a rank."""
    sizes = Counter(question.task for question in questions)
    weights = np.zeros(questions[0].inputs.shape[1])
    weights[columns] = 1
    for _ in range(ROUNDS):  # the closest rivals are known only once there are weights
        pairs = [_pairs(q, weights, 1 / sizes[q.task]) for q in questions if 0 < q.right.mean() < 1]
        gaps, worth = (np.concatenate(part) for part in zip(*pairs, strict=True))
        signs = np.resize([1, -1], len(gaps))  # a classifier needs both classes
        model = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=500)
        weights[:] = 0
        kept = columns
        while len(kept) and not weights.any():
            fitted = model.fit(gaps[:, kept] * signs[:, None], signs, worth).coef_[0]
            if (fitted >= 0).all():
                weights[kept] = fitted
            kept = kept[fitted > 0]
    return weights


def _pairs(question: Question, weights: Floats, share: float) -> tuple[Floats, Floats]:
    scores = question.inputs @ weights
    order = np.argsort(-scores, kind="stable")
    best = question.right[order].argmax()
    # As in LambdaRank, a pair matters more the more that swapping it would change the rank.
    places = np.flatnonzero(~question.right[order])
    stakes = np.abs(1 / np.sqrt(1 + places) - 1 / np.sqrt(1 + best))
    return question.inputs[order[best]] - question.inputs[order[places]], share * stakes


def reciprocal_rank(question: Question, weights: Floats) -> float:
    top = np.argsort(-question.inputs @ weights, kind="stable")[:10]
    return float((question.right[top] / np.arange(1, len(top) + 1)).max(initial=0))


def cross_validate(questions: Sequence[Question], columns: Indices) -> dict[str, list[float]]:
    """Each task's reciprocal ranks, by weights that never saw the question's group."""
    folds = [crc32(question.group.encode()) % FOLDS for question in questions]
    models = [
        fit([q for q, fold in zip(questions, folds, strict=True) if fold != held], columns)
        for held in range(FOLDS)
    ]
    ranks: dict[str, list[float]] = {}
    for question, fold in zip(questions, folds, strict=True):
        ranks.setdefault(question.task, []).append(reciprocal_rank(question, models[fold]))
    return ranks
