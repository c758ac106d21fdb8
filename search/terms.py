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
PUNCTUATION = bytes(c if c > 127 or WORD.match(chr(c)) else ord(" ") for c in range(256))
LONGEST_WORD, MOST_PARTS = 60, 8
IRREGULAR = {"held": "hold", "hung": "hang", "ran": "run", "sent": "send", "written": "write"}


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)  # not safe to share between threads


STEMMERS = _Stemmers()


def folded(word: str) -> str:
    """Without capitals and accents."""
    plain = word.casefold()
    if not plain.isascii():
        plain = ACCENT.sub("", unicodedata.normalize("NFKD", plain)).replace(" ", "") or plain
    return plain


def term(word: str) -> str:
    plain = folded(word)
    return str(STEMMERS.english.stemWord(IRREGULAR.get(plain, plain)))


def _word_terms(word: str) -> tuple[str, ...]:
    if len(word) > LONGEST_WORD:
        return ()
    parts = PART.findall(word) if word.isascii() and not (word.isalpha() and word.islower()) else []
    return tuple(map(term, [word, *parts] if 1 < len(parts) <= MOST_PARTS else [word]))


def _chunk_terms(chunk: bytes) -> tuple[str, ...]:
    return tuple(chain(*map(_word_terms, WORD.findall(chunk.decode()))))


CHUNK_TERMS = Memo(_chunk_terms)


def terms(text: str) -> list[str]:
    """Stems, in order. A name such as RequestMemory is followed by its parts."""
    chunks = text.encode(errors="replace").translate(PUNCTUATION).split()  # far quicker than WORD
    return list(chain.from_iterable(map(CHUNK_TERMS.__getitem__, chunks)))
