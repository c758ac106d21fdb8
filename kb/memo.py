"""A cache for functions of one word, which ingest calls tens of millions of times."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key", str, bytes)
Value = TypeVar("Value")

MOST_ENTRIES = 150_000
LONGEST_KEY = 40  # longer ones seldom recur, and would let a few pastes fill memory


class Memo(dict[Key, Value]):
    """Unlike lru_cache, it bounds the size of keys, and a hit is a plain dictionary look-up."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self.compute: Callable[[Key], Value] = compute

    def __missing__(self, key: Key) -> Value:
        value = self.compute(key)
        if len(self) >= MOST_ENTRIES:
            self.clear()
        if len(key) <= LONGEST_KEY:
            self[key] = value
        return value
