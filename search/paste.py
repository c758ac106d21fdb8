"""Reading a paste: its words, and which of its lines decide the fault."""

from collections import Counter

import numpy as np

from kb import severity
from kb.identity import bare_subject
from kb.lines import HEADER
from search.matching import Lines, features, greatest
from search.notebook import Notebook
from search.profile import DAMPED, grams
from search.rarity import Rarity, word_hashes
from search.terms import terms

READ_AS_WORDS = 20_000  # characters; of a longer paste, only the key lines are read beyond them
MOST_WORDS = 300
MOST_LINES = 1000  # compared with the notes
KEY_LINES = 16  # compared with threads
OTHER_WORDINGS = 10
RECOGNISED = 0.55  # the likeness from which a line is taken to be a note's
HEARSAY = 0.8  # what a match is worth when it is by way of a note's other wording


class Paste:
    def __init__(self, text: str, notebook: Notebook, rarity: Rarity) -> None:
        self.all_lines = severity.read(text)
        self._find_key_lines(notebook, rarity)
        self._add_other_wordings(notebook, rarity)
        head = text[:READ_AS_WORDS].lstrip()
        if len(text) > READ_AS_WORDS:
            head += "\n".join(["", *(line.text for line in self.lines)])
        self.read_words(terms(bare_subject(head.partition("\n")[0][:200])), terms(head), rarity)

    def read_words(self, title: list[str], words: list[str], rarity: Rarity) -> None:
        """The first line of a question tends to sum it up, so it is also read as a subject."""
        counts, titled = Counter(words), set(title)
        names = list(counts)
        hashes = word_hashes(names)
        damped = DAMPED.take(np.minimum(np.fromiter(counts.values(), np.intp), 255))
        in_title = np.array([name in titled for name in names], bool)
        keep = np.argsort(-damped * rarity.idf(hashes) - in_title, kind="stable")[:MOST_WORDS]
        self.title = title
        self.words = [names[n] for n in keep]
        self.hashes, self.damped, self.in_title = hashes[keep], damped[keep], in_title[keep]
        self.grams = grams(title)

    def _find_key_lines(self, notebook: Notebook, rarity: Rarity) -> None:
        """A line's focus, from 0 to 1, is how likely it is to be the one that decides."""
        lines = sorted(self.all_lines, key=lambda line: -line.weight)[:MOST_LINES]
        pieces = [features(line.tokens) for line in lines]
        weight = np.array([line.weight for line in lines])
        found = notebook.match(pieces)
        # A routine line is a note's only if it is so to the letter.
        found = found._replace(likeness=found.likeness ** (1 + 2 * (weight[found.pasted] < 0.1)))
        recognised = found.where(found.likeness >= RECOGNISED)
        known = greatest(recognised.pasted, recognised.strength, len(lines))

        mass = Lines.of(pieces, rarity).mass
        focus = weight * mass / (mass + 1) * (1 - 0.4 * known.max(initial=0))
        focus = np.maximum(focus, known * (0.85 + 0.15 * weight))
        # Cause comes before consequence.
        position = np.array([line.position for line in lines])
        serious = np.sort(position[focus > 0.4])
        focus *= 0.9 + 0.1 / (1 + serious.searchsorted(position))

        keep = np.argsort(-focus, kind="stable")[:KEY_LINES]
        keep = keep[focus[keep] > 0.02]
        self.lines = [lines[n] for n in keep]
        self.features = [pieces[n] for n in keep]
        self.focus = focus[keep]
        place = np.full(len(lines), -1)
        place[keep] = np.arange(len(keep))
        self.note_matches = found._replace(pasted=place[found.pasted]).where(
            place[found.pasted] >= 0
        )
        logged = [
            known[n] > 0 or line.severity > line.weight or HEADER.match(line.text) or line.is_error
            for n, line in enumerate(lines)
        ]
        size = np.array([len(line.tokens) for line in lines])
        self.machine = float(size[np.array(logged, bool)].sum() / max(size.sum(), 1))

    def _add_other_wordings(self, notebook: Notebook, rarity: Rarity) -> None:
        """Old threads word a fault as old versions did, and the note on it knows how."""
        sought, self.stands_for = list(self.features), np.arange(len(self.lines))
        self.note_of: dict[int, int] = {}
        found = self.note_matches.where(self.note_matches.likeness >= RECOGNISED)
        for n in np.argsort(found.strength, kind="stable"):
            self.note_of[int(found.pasted[n])] = int(notebook.pool.line_owner[found.known[n]])
        if 0 in self.note_of:
            others = np.flatnonzero(notebook.pool.line_owner == self.note_of[0])[:OTHER_WORDINGS]
            sought += [features(notebook.lines[n].tokens) for n in others]
            self.stands_for = np.concatenate([self.stands_for, np.zeros(len(others), np.intp)])
        self.sought = Lines.of(sought, rarity)
        self.worth = np.where(np.arange(len(sought)) < len(self.lines), 1.0, HEARSAY)
