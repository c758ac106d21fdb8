"""What ranking needs of a thread or a note, packed so that many can be scored at once."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from kb.severity import Line
from search.arrays import Floats, Hashes, Haystack
from search.matching import Lines
from search.rarity import WORD_BITS, Rarity, word_hashes
from search.reply import Result

MOST_TERMS, MOST_LETTERS = 1000, 500
SHOWN = 400  # characters of a line


class Quotable(Struct, frozen=True, array_like=True):
    text: str
    quoted: bool
    error: str  # its signature, if it is an error


class Card(Struct, frozen=True, array_like=True):
    """What a result shows. Unpacked only for the few that are shown."""

    result: Result
    lines: list[Quotable]


class Profile(Struct, frozen=True, array_like=True):
    id: str
    time: int
    size: int  # messages
    outcome: int  # 0 unanswered, 1 answered, 2 solved
    words: bytes  # hashes
    counts: bytes  # of each word
    subject_size: int  # so many words, the first, are in the subject
    grams: bytes  # hashes of the subject's runs of letters
    features: bytes  # of its log lines, one line after another
    line_sizes: list[int]
    line_weights: list[float]
    packed_card: msgspec.Raw

    @property
    def subject_words(self) -> bytes:
        return self.words[: 4 * self.subject_size]

    def card(self) -> Card:
        return CARD.decode(self.packed_card)


CARD, PROFILE = msgspec.msgpack.Decoder(Card), msgspec.msgpack.Decoder(Profile)


def grams(words: Sequence[str]) -> Hashes:
    """Runs of four letters, which match where words are misspelt or written together."""
    letters = "".join(words[:MOST_LETTERS]).encode()[:MOST_LETTERS]
    runs = np.ndarray(max(len(letters) - 3, 0), "<u4", letters, strides=1)
    mixed = np.array(list(set(runs.tolist())), np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(32)).astype(np.uint32) & WORD_BITS


class LogLine(NamedTuple):
    line: Line
    features: list[int]
    quoted: bool = False


def profile(
    result: Result, time: int, subject: list[str], text: list[str], lines: Sequence[LogLine]
) -> Profile:
    """Takes the terms of the subject, and of the whole text, which begins with the subject."""
    counted = Counter(text)
    hashes = word_hashes(islice(counted, MOST_TERMS))
    counts = np.fromiter(counted.values(), np.intp, len(hashes))
    shown = [
        Quotable(line.text[:SHOWN], quoted, line.signature if line.is_error else "")
        for line, _, quoted in lines
    ]
    return Profile(
        result.id,
        time,
        len(result.message_ids),
        ("unanswered", "answered", "solved").index(result.status),
        hashes.tobytes(),
        np.minimum(counts, 255).astype(np.uint8).tobytes(),
        len(set(subject)),
        grams(subject).tobytes(),
        np.array([feature for line in lines for feature in line.features], np.uint32).tobytes(),
        [len(line.features) for line in lines],
        [round(line.line.weight, 2) for line in lines],
        msgspec.Raw(msgspec.msgpack.encode(Card(result, shown))),
    )


DAMPED = np.concatenate(
    [[0.0], 1 + np.log(np.arange(1, 256))], dtype=np.float32
)  # of a word's count


class Bag:
    """The hashes of many texts, one text after another."""

    def __init__(self, packed: list[bytes], reused: bool) -> None:
        self.hashes: Hashes = np.frombuffer(b"".join(packed), np.uint32)
        self.haystack = Haystack(self.hashes, reused)
        self.sizes = np.array([len(part) // 4 for part in packed], np.intp)
        self.starts = self.sizes.cumsum() - self.sizes
        self.owner = np.arange(len(packed)).repeat(self.sizes)

    def sums(self, values: NDArray[Any]) -> Floats:
        """Of each text's values. Quicker than `totals`, as they lie together."""
        sums: Floats = np.add.reduceat(np.append(values, np.float32(0)), self.starts)
        return sums * (self.sizes > 0)

    def unit(self, weights: Floats) -> Floats:
        """Scaled so that each text's vector has length 1."""
        return weights / (np.sqrt(self.sums(weights * weights)) + 1e-9).repeat(self.sizes)


class Pool:
    """Candidates side by side in arrays: threads, or the notes."""

    def __init__(self, profiles: Sequence[Profile], rarity: Rarity, notes: bool = False) -> None:
        self.profiles, self.rarity, self.notes = profiles, rarity, notes
        self.words = words = Bag([p.words for p in profiles], notes)
        self.counts = np.frombuffer(b"".join([p.counts for p in profiles]), np.uint8)
        self.lengths = words.sums(self.counts)
        self.vectors = words.unit(DAMPED.take(self.counts) * rarity.worth(words.hashes))
        self.subjects = subjects = Bag([p.subject_words for p in profiles], notes)
        idf = rarity.idf(subjects.hashes)
        topics = idf * rarity.topicality(subjects.hashes)
        self.subject_vectors = subjects.unit(idf)
        self.subject_shares = topics / subjects.sums(topics).repeat(subjects.sizes)
        self.grams = Bag([p.grams for p in profiles], notes)
        self.gram_vectors = self.grams.unit(rarity.idf(self.grams.hashes))

        hashes = np.frombuffer(b"".join([p.features for p in profiles]), np.uint32)
        self.lines = Lines.packed(
            hashes, [n for p in profiles for n in p.line_sizes], rarity, notes
        )
        self.line_weights = np.array([w for p in profiles for w in p.line_weights])
        self.line_owner = np.repeat(np.arange(len(self)), [len(p.line_sizes) for p in profiles])
        priors = np.array([(p.time, p.size, p.outcome) for p in profiles], float).reshape(-1, 3)
        self.times, self.sizes, self.outcomes = priors.T

    def __len__(self) -> int:
        return len(self.profiles)
