"""What ranking needs of a thread or a note, packed so that many can be scored at once."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from kb.severity import Line
from search.matching import Lines, totals
from search.rarity import WORD_BITS, Floats, Hashes, Indices, Rarity, word_hashes
from search.reply import Result

SUBJECT, QUESTION, ALL = range(3)  # each part includes those before it
MOST_TERMS, MOST_LETTERS = 1200, 500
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
    counts: bytes  # of each word: in the subject, with the question, and in all
    grams: bytes  # hashes of the subject's runs of letters
    features: bytes  # of its log lines, one line after another
    line_sizes: list[int]
    line_weights: list[float]
    packed_card: msgspec.Raw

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
    result: Result,
    time: int,
    parts: tuple[list[str], list[str], list[str]],
    lines: Sequence[LogLine],
) -> Profile:
    """Takes the terms of the subject, of the question and of the rest."""
    running: Counter[str] = Counter()
    counts = np.zeros((MOST_TERMS, len(parts)), np.uint8)
    for column, part in enumerate(parts):
        running.update(part)  # earlier words keep their places
        size = min(len(running), MOST_TERMS)
        counts[:size, column] = np.fromiter(running.values(), np.intp, size).clip(max=255)
    shown = [
        Quotable(line.text[:SHOWN], quoted, line.signature if line.is_error else "")
        for line, _, quoted in lines
    ]
    return Profile(
        result.id,
        time,
        len(result.message_ids),
        ("unanswered", "answered", "solved").index(result.status),
        word_hashes(islice(running, size)).tobytes(),
        counts[:size].tobytes(),
        grams(parts[SUBJECT]).tobytes(),
        np.array([feature for line in lines for feature in line.features], np.uint32).tobytes(),
        [len(line.features) for line in lines],
        [round(line.line.weight, 2) for line in lines],
        msgspec.Raw(msgspec.msgpack.encode(Card(result, shown))),
    )


DAMPED = np.concatenate([[0.0], 1 + np.log(np.arange(1, 256))])  # of a word's count


class Bag:
    """The hashes of many texts, one text after another."""

    def __init__(self, packed: list[bytes], rarity: Rarity) -> None:
        self.hashes: Hashes = np.frombuffer(b"".join(packed), np.uint32)
        self.size = len(packed)
        self.owner = np.repeat(np.arange(self.size), [len(part) // 4 for part in packed])
        self.idf = rarity.idf(self.hashes)

    def norms(self, weights: Floats, among: Indices | slice = slice(None)) -> Floats:
        return np.sqrt(totals(self.owner[among], weights * weights, self.size)) + 1e-9


class Pool:
    """Candidates side by side in arrays: threads, or the notes."""

    def __init__(self, profiles: Sequence[Profile], rarity: Rarity, notes: bool = False) -> None:
        self.profiles, self.rarity, self.notes = profiles, rarity, notes
        self.words = words = Bag([p.words for p in profiles], rarity)
        self.counts = np.frombuffer(b"".join([p.counts for p in profiles]), np.uint8).reshape(-1, 3)
        self.lengths = totals(words.owner, self.counts[:, ALL], len(self))
        self.norms = []  # of each part's TF-IDF vector
        for counts in self.counts.T:
            held = np.flatnonzero(counts)
            self.norms.append(words.norms(DAMPED.take(counts[held]) * words.idf[held], held))
        self.grams = Bag([p.grams for p in profiles], rarity)
        self.gram_norms = self.grams.norms(self.grams.idf)

        hashes = np.frombuffer(b"".join([p.features for p in profiles]), np.uint32)
        self.lines = Lines.packed(hashes, [n for p in profiles for n in p.line_sizes], rarity)
        self.line_weights = np.array([w for p in profiles for w in p.line_weights])
        self.line_owner = np.repeat(np.arange(len(self)), [len(p.line_sizes) for p in profiles])
        priors = np.array([(p.time, p.size, p.outcome) for p in profiles], float).reshape(-1, 3)
        self.times, self.sizes, self.outcomes = priors.T

    def __len__(self) -> int:
        return len(self.profiles)
