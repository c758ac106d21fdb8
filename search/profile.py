"""What ranking needs of a thread or a note, packed so that many can be scored at once."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from kb.severity import Line
from search.matching import Lines, totals
from search.rarity import Floats, Hashes, Rarity, word_hashes
from search.reply import Result

SUBJECT, QUESTION, ALL = range(3)  # each part includes those before it
MOST_TERMS = 1200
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


def grams(subject: Sequence[str]) -> Hashes:
    """Runs of letters match where words are misspelt, or written together."""
    text = "".join(subject)[:200]
    return word_hashes({f" {text[at : at + 4]}" for at in range(len(text) - 3)})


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


class Bag:
    """The weighted hashes of many texts, one text after another."""

    def __init__(self, packed: list[bytes], rarity: Rarity) -> None:
        self.hashes: Hashes = np.frombuffer(b"".join(packed), np.uint32)
        self.size = len(packed)
        self.owner = np.repeat(np.arange(self.size), [len(part) // 4 for part in packed])
        self.idf = rarity.idf(self.hashes)

    def norms(self, weights: Floats) -> Floats:
        return np.sqrt(totals(self.owner, weights * weights, self.size)) + 1e-9


DAMPED = np.concatenate([[0.0], 1 + np.log(np.arange(1, 256))])  # of a word's count


class Pool:
    """Candidates, side by side in arrays."""

    def __init__(self, profiles: Sequence[Profile], rarity: Rarity) -> None:
        self.profiles = profiles
        self.rarity = rarity
        self.words = Bag([p.words for p in profiles], rarity)
        self.counts = np.frombuffer(b"".join([p.counts for p in profiles]), np.uint8).reshape(-1, 3)
        self.grams = Bag([p.grams for p in profiles], rarity)
        hashes = np.frombuffer(b"".join([p.features for p in profiles]), np.uint32)
        self.lines = Lines.packed(hashes, [n for p in profiles for n in p.line_sizes], rarity)
        self.line_weights = np.array([w for p in profiles for w in p.line_weights])
        self.line_owner = np.repeat(np.arange(len(self)), [len(p.line_sizes) for p in profiles])

    def __len__(self) -> int:
        return len(self.profiles)

    @cached_property
    def word_norms(self) -> list[Floats]:
        return [self.words.norms(DAMPED.take(part) * self.words.idf) for part in self.counts.T]

    @cached_property
    def gram_norms(self) -> Floats:
        return self.grams.norms(self.grams.idf)

    @cached_property
    def lengths(self) -> Floats:
        return totals(self.words.owner, self.counts[:, ALL], len(self))
