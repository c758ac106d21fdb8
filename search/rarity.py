"""How many messages hold each word and each piece of a log line.

Counts are kept by hash in one array, so that ranking looks up thousands at once, the same for both
engines. They count messages, not threads: messages never change, so counts only ever grow.
"""

import math
from collections.abc import Iterable
from zlib import crc32

import numpy as np

from search.arrays import Floats, Hashes

HALF = 1 << 20  # counts of words come first, then those of lines' features
MESSAGES = 2 * HALF  # the last count is that of all messages
WORD_BITS = np.uint32(0xFFFFFFFF & ~HALF & ~1)


def word_hashes(words: Iterable[str]) -> Hashes:
    return np.fromiter(map(crc32, map(str.encode, words)), np.uint32) & WORD_BITS


def as_subject(words: Hashes) -> Hashes:
    """Words are counted again, under other hashes, when they stand in a subject."""
    return words ^ np.uint32(1)  # in the same cache line


def slots(hashes: Hashes) -> Hashes:
    return hashes & np.uint32(2 * HALF - 1)


class Rarity:
    def __init__(self, stored: bytes | None = None) -> None:
        self.counts = np.zeros(MESSAGES + 1, np.uint32)
        if stored:
            self.counts += np.frombuffer(stored, "<u4")

    def add(self, hashes: Hashes, messages: int) -> None:
        """Count these messages, given the distinct hashes of each, one after another."""
        np.add.at(self.counts, slots(hashes), np.uint32(1))
        self.counts[MESSAGES] += messages

    def count(self, hashes: Hashes) -> Hashes:
        return self.counts.take(slots(hashes))

    def idf(self, hashes: Hashes) -> Floats:
        """From near 0, for what is everywhere, to 1 for what is nowhere."""
        scale = np.float32(1 / math.log(int(self.counts[MESSAGES]) + 2))
        idf: Floats = 1 - np.log(self.count(hashes).astype(np.float32) + 1) * scale
        return np.maximum(idf, 0.02)

    def topicality(self, words: Hashes) -> Floats:
        """Words that people put in subjects name a topic; others, however rare, mostly do not."""
        titled, used = (self.count(h).astype(np.float32) for h in (as_subject(words), words))
        return np.sqrt(np.minimum((titled + 0.1) / (used + 5), 1))

    def worth(self, words: Hashes) -> Floats:
        """A word's weight in a text's vector."""
        return self.idf(words) * np.sqrt(self.topicality(words))

    def to_bytes(self) -> bytes:
        return self.counts.astype("<u4").tobytes()
