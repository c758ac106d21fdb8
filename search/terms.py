"""Words as the index holds them. Both engines are given these, so they cannot disagree."""

import re
import threading
import unicodedata
from itertools import chain

import Stemmer

from kb.memo import Memo

WORD = re.compile(r"\w+")
PART = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
ACCENT = re.compile("[\u0300-\u036f]")
LONGEST_WORD, MOST_PARTS = 60, 8


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)  # not safe to share between threads


STEMMERS = _Stemmers()


def term(word: str) -> str:
    plain = word.casefold()
    if not plain.isascii():
        plain = ACCENT.sub("", unicodedata.normalize("NFKD", plain)).replace(" ", "") or plain
    return str(STEMMERS.english.stemWord(plain))


def _word_terms(word: str) -> tuple[str, ...]:
    if len(word) > LONGEST_WORD:
        return ()
    parts = PART.findall(word) if word.isascii() else []
    return tuple(map(term, [word, *parts] if 1 < len(parts) <= MOST_PARTS else [word]))


WORD_TERMS = Memo(_word_terms)
# Splitting at spaces is much quicker than finding words, and most chunks recur.
CHUNK_TERMS = Memo(lambda chunk: tuple(chain(*map(WORD_TERMS.__getitem__, WORD.findall(chunk)))))


def terms(text: str) -> list[str]:
    """Stems, in order. A name such as RequestMemory is followed by its parts."""
    return list(chain.from_iterable(map(CHUNK_TERMS.__getitem__, text.split())))
