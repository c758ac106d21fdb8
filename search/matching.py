"""Comparing many log lines with many others, by their shared words and pairs of words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from kb.signatures import GAP, is_code
from search.rarity import HALF, Floats, Hashes, Indices, Rarity

CODE, PAIR = 1, 2  # the low bits of a feature's hash say what it is
CONFLICT = 0.35  # what is left of a match when the two lines give different codes
UNCONFIRMED = 0.8  # or when only the known line gives one


def features(tokens: Sequence[str]) -> list[int]:
    """Hashes of a signature's words, and of its pairs of neighbours. A code counts only in a pair."""
    words = [_hash(token) for token in tokens if token != GAP and not is_code(token)]
    pairs = [
        _hash(f"{a} {b}") | PAIR | is_code(b) for a, b in pairwise(tokens) if a != GAP and b != GAP
    ]
    return sorted({*words, *pairs})


def _hash(text: str) -> int:
    return crc32(text.encode()) & ~(CODE | PAIR) | HALF


class Lines(NamedTuple):
    """Lines as one array of features, and the line that each belongs to."""

    hashes: Hashes
    line: Indices
    weights: Floats
    mass: Floats  # of each line
    codes: Floats  # how many each line has

    @classmethod
    def packed(cls, hashes: Hashes, sizes: Sequence[int], rarity: Rarity) -> "Lines":
        line = np.repeat(np.arange(len(sizes)), sizes)
        weights = rarity.idf(hashes)
        return cls(
            hashes,
            line,
            weights,
            totals(line, weights, len(sizes)) + 1e-9,
            totals(line, hashes & CODE, len(sizes)),
        )

    @classmethod
    def of(cls, lines: Sequence[Sequence[int]], rarity: Rarity) -> "Lines":
        hashes = np.array([feature for line in lines for feature in line], np.uint32)
        return cls.packed(hashes, [len(line) for line in lines], rarity)


class Overlap(NamedTuple):
    """The pairs of a pasted line and a known line that share much, one pair at each index."""

    pasted: Indices
    known: Indices
    shared: Floats  # the rarity of what they share, summed
    of_pasted: Floats  # as a share of each line
    of_known: Floats
    agreement: Floats  # of their codes


def totals(groups: Indices, values: Floats | Hashes, size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def join(few: Hashes, many: Hashes) -> tuple[Indices, Indices]:
    """Every pair of positions at which the two arrays hold the same hash."""
    sieve = np.zeros(1 << 16, bool)  # spares most of `many` the binary search
    sieve[few >> 16] = True
    maybe = np.flatnonzero(sieve.take(many >> 16))
    order = few.argsort(kind="stable")
    ordered, sought = few[order], many[maybe]
    first = ordered.searchsorted(sought)
    count = ordered.searchsorted(sought, "right") - first
    within = np.arange(count.sum()) - np.repeat(count.cumsum() - count, count)
    return order[np.repeat(first, count) + within], np.repeat(maybe, count)


def overlap(pasted: Lines, known: Lines) -> Overlap:
    here, there = join(pasted.hashes, known.hashes)
    width = len(known.mass)
    cell = pasted.line[here] * width + known.line[there]
    sums = totals(cell, pasted.weights[here], len(pasted.mass) * width)
    floor = 0.3 * np.minimum.outer(pasted.mass, known.mass).ravel()
    cells = np.flatnonzero(sums > floor)
    i, j = np.divmod(cells, max(width, 1))
    coded = np.sort(cell[(pasted.hashes[here] & CODE) > 0])
    codes = coded.searchsorted(cells, "right") - coded.searchsorted(cells)
    missing, extra = known.codes[j] > codes, pasted.codes[i] > codes
    agreement = np.where(missing, np.where(extra, CONFLICT, UNCONFIRMED), 1.0)
    shared = sums[cells]
    return Overlap(i, j, shared, shared / pasted.mass[i], shared / known.mass[j], agreement)
