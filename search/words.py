"""A paste read as words, for TF-IDF."""

from collections import Counter
from collections.abc import Callable
from string import ascii_lowercase

import numpy as np

from kb.identity import bare_subject
from search.profile import DAMPED, grams
from search.rarity import Rarity, word_hashes
from search.terms import term, terms

MOST_WORDS = 300
OPENING = 60  # terms after the title in which a question usually gets to its point
SHORT = 15  # terms; in a longer text, one misspelt or empty word does no harm
# A small archive has not seen these often enough to know that they mean little.
FILLER = frozenset(
    terms("a an am are can could do does get how I is it me my of please should the to we what why")
)


class Words:
    """The first line of a question tends to sum it up, so it is also read as a title."""

    def __init__(self, text: str, rarity: Rarity, exists: Callable[[str], bool]) -> None:
        title, words = terms(bare_subject(text.partition("\n")[0][:200])), terms(text)
        if len(words) <= SHORT and (meant := [word for word in words if word not in FILLER]):
            spelt = {word: _respelt(word, rarity, exists) for word in {*title, *meant} - FILLER}
            title, words = ([spelt[w] for w in part if w in spelt] for part in (title, meant))
        counts, titled, early = Counter(words), set(title), set(words[: len(title) + OPENING])
        names = list(counts)
        hashes = word_hashes(names)
        damped = DAMPED.take(np.fromiter(counts.values(), np.intp), mode="clip")
        idf = rarity.idf(hashes)
        in_title = np.array([name in titled for name in names], bool)
        keep = np.argsort(-damped * idf - in_title, kind="stable")[:MOST_WORDS]

        self.terms = [names[n] for n in keep]
        self.hashes, self.idf = hashes[keep], idf[keep]
        self.topicality = rarity.topicality(self.hashes)
        # Three weightings of the same terms.
        self.whole = damped[keep] * self.idf
        self.title = in_title[keep] * self.idf
        self.opening = np.array([term in early for term in self.terms], bool) * self.whole
        self.stressed = (self.whole + self.opening + 2 * self.title) * np.sqrt(self.topicality)
        self.title_grams, self.opening_grams = grams(title), grams(words)


def _respelt(word: str, rarity: Rarity, exists: Callable[[str], bool]) -> str:
    """A word that is nowhere becomes the commonest one that is a single slip away."""
    if len(word) < 5 or not word.isascii() or not word.replace("_", "").isalpha():
        return word
    # Counts are by hash, so a count may be another word's.
    own = int(rarity.count(word_hashes([word]))[0])
    own *= bool(own) and exists(word)
    if own > 1:
        return word
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = {a + b[1:] for a, b in cuts} | {a + b[1::-1] + b[2:] for a, b in cuts}
    slips |= {a + c + b[n:] for a, b in cuts for c in ascii_lowercase for n in (0, 1)}
    # A slip can also hide an ending from the stemmer.
    near = sorted({stem for slip in slips for stem in (slip, term(slip))} - {word})
    counts = rarity.count(word_hashes(near))
    likely = (near[n] for n in np.argsort(counts)[::-1][:8] if counts[n] > 5 * own)
    return next(filter(exists, likely), word)
