"""The few array operations that ranking is made of."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Hashes: TypeAlias = NDArray[np.uint32]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.intp]


def totals(groups: Indices, values: NDArray[Any], size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def greatest(groups: Indices, values: Floats, size: int) -> Floats:
    found = np.zeros(size)
    np.maximum.at(found, groups, values)
    return found


class Haystack:
    """Many hashes, in which to find a few. Sorting them pays only if they are `reused`."""

    def __init__(self, hashes: Hashes, reused: bool = False) -> None:
        self.hashes = hashes
        self.order = hashes.argsort() if reused else None
        self.ordered = hashes if self.order is None else hashes[self.order]

    def find(self, few: Hashes) -> tuple[Indices, Indices]:
        """Every pair of positions, among the few and the many, that hold the same hash."""
        if self.order is not None:
            here, there = _equal(few, self.ordered)
            return here, self.order[there]
        sieve = np.zeros(1 << 16, bool)  # spares most of the many a binary search
        sieve[few >> 16] = True
        maybe = np.flatnonzero(sieve.take(self.hashes >> 16))
        order = few.argsort()
        there, here = _equal(self.hashes[maybe], few[order])
        return order[here], maybe[there]


def _equal(sought: Hashes, ordered: Hashes) -> tuple[Indices, Indices]:
    first = ordered.searchsorted(sought)
    if 0 < len(ordered) < len(sought) and (ordered[1:] != ordered[:-1]).all():
        found = np.flatnonzero(ordered.take(first, mode="clip") == sought)
        return found, first[found]
    count = ordered.searchsorted(sought, "right") - first
    each = np.arange(len(sought)).repeat(count)
    return each, np.arange(len(each)) + (first + count - count.cumsum())[each]
