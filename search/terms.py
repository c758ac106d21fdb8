"""Words as the index holds them. Both engines are given these, so they cannot disagree."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

WORD = re.compile(r"\w+")
PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
LONGEST_WORD = 60


def term(word: str) -> str:
    plain = unicodedata.normalize("NFKD", word.casefold())
    plain = "".join(letter for letter in plain if not unicodedata.combining(letter))
    return str(Stemmer.Stemmer("english", 0).stemWord(plain))  # one each: they are not thread-safe


@lru_cache(maxsize=1 << 17)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    found = []
    for word in WORD.findall(chunk):
        if len(word) <= LONGEST_WORD:
            found.append(term(word))
            if len(parts := PART.findall(word)) > 1 and word.isascii() and len(parts) < 9:
                found += [term(part) for part in parts if len(part) > 1]
    return tuple(found)


def terms(text: str) -> list[str]:
    """Stems, in order. A name such as RequestMemory is followed by its parts."""
    return list(chain.from_iterable(map(_chunk_terms, text.split())))
