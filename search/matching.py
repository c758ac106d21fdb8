"""Comparing many log lines with many others, by their shared words and pairs of words."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from kb.memo import Memo
from kb.signatures import GAP, REASONS, is_code
from search.arrays import Floats, Hashes, Haystack, Indices, totals
from search.rarity import HALF, Rarity

CODE, PAIR = 1, 2  # the low bits of a feature's hash say what it is
FREE = 0xFFFFFFFF & ~(CODE | PAIR)
LEAST_SHARED = 0.5  # rarity; less than this is a common word or two
TELLING = 4.0  # shared rarity from which part of a known line stands for the whole
CONFLICT = 0.35  # what is left of a match when the two lines give different codes
UNCONFIRMED = 0.8  # or when only the known line gives one


def features(tokens: Sequence[str]) -> list[int]:
    """Hashes of a signature's words, and of pairs of neighbours. Codes count only in pairs."""
    hashes = list(map(TOKEN_HASH.__getitem__, tokens))
    found = {_pair(a, b) for a, b in pairwise(hashes) if a and b}
    for reason in found & REASON_PAIRS:
        found ^= {reason, reason | CODE}
    found.update([word for word in hashes if word and not word & CODE])
    return sorted(found)


def _pair(a: int, b: int) -> int:
    return (a * 40503 ^ b << 5) & FREE | HALF | PAIR | b & CODE


TOKEN_HASH = Memo(lambda t: 0 if t == GAP else crc32(t.encode()) & FREE | HALF | is_code(t))
REASON_PAIRS = {_pair(TOKEN_HASH[a], TOKEN_HASH[b]) for a, b in map(str.split, REASONS)}


class Lines(NamedTuple):
    """Lines as one array of features, and the line that each belongs to."""

    hashes: Hashes
    haystack: Haystack
    line: Indices
    weights: Floats
    mass: Floats  # of each line
    codes: Floats  # how many each line has

    @classmethod
    def packed(
        cls, hashes: Hashes, sizes: Sequence[int], rarity: Rarity, reused: bool = False
    ) -> "Lines":
        line = np.repeat(np.arange(len(sizes)), sizes)
        weights = rarity.idf(hashes)
        return cls(
            hashes,
            Haystack(hashes, reused),
            line,
            weights,
            totals(line, weights, len(sizes)) + 1e-9,
            totals(line, hashes & CODE, len(sizes)),
        )

    @classmethod
    def of(cls, lines: Sequence[Sequence[int]], rarity: Rarity) -> "Lines":
        hashes = np.array([feature for line in lines for feature in line], np.uint32)
        return cls.packed(hashes, [len(line) for line in lines], rarity)


class Matches(NamedTuple):
    """The pairs of a pasted line and a known line that share much, one pair at each index."""

    pasted: Indices
    known: Indices
    likeness: Floats  # from 0 to 1
    shared: Floats  # the rarity of what they share, summed

    @property
    def strength(self) -> Floats:
        """Likeness, less for lines too short or too common to pin a fault down."""
        return self.likeness * self.shared / (self.shared + 0.5)

    def where(self, keep: NDArray[np.bool] | Indices) -> "Matches":
        return Matches(self.pasted[keep], self.known[keep], self.likeness[keep], self.shared[keep])


def match(pasted: Lines, known: Lines, fragments: bool = False) -> Matches:
    """With `fragments`, a known line may be only the telling part of a pasted one."""
    here, there = known.haystack.find(pasted.hashes)
    width = len(known.mass)
    cell = pasted.line[here] * width + known.line[there]
    sums = totals(cell, pasted.weights[here], len(pasted.mass) * width)
    cells = np.flatnonzero(sums > LEAST_SHARED)
    i, j = np.divmod(cells, max(width, 1))
    much = sums[cells] > 0.3 * np.minimum(pasted.mass[i], known.mass[j])
    cells, i, j = cells[much], i[much], j[much]
    shared = sums[cells]
    of_pasted, of_known = shared / pasted.mass[i], shared / known.mass[j]
    if fragments:
        whole, cut_short = of_known**1.5 * of_pasted**0.15, of_pasted**2 * of_known**0.5
        likeness = np.maximum(whole, cut_short * (shared > TELLING))
    else:  # either line may have been cut short, or run on into the next
        likeness = np.maximum(of_pasted, of_known) * np.minimum(of_pasted, of_known) ** 0.5

    coded = np.sort(cell[(pasted.hashes[here] & CODE) > 0])
    codes = coded.searchsorted(cells, "right") - coded.searchsorted(cells)
    missing, extra = known.codes[j] > codes, pasted.codes[i] > codes
    agreement = np.where(missing, np.where(extra, CONFLICT, UNCONFIRMED), 1.0)
    return Matches(i, j, likeness * agreement, shared)


def index_terms(hashes: Iterable[int]) -> list[str]:
    """Engines find lines by their pairs of words; single words are in the text already."""
    return [f"{feature:x}" for feature in hashes if feature & PAIR]
