"""Field notes as candidates. They are few, so all are held in memory and scored every time."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from corpus.notes import Note
from kb.severity import FATAL, Line
from kb.signatures import tokens
from search.arrays import greatest, totals
from search.matching import Lines, Matches, features, match
from search.profile import LogLine, Pool, Profile, profile
from search.query import UNDATED
from search.rarity import Rarity, as_subject
from search.reply import Answer, Result
from search.terms import terms

GENERAL = 0.72  # the weight of a general note's lines, so that a specific note comes first


class Notebook:
    def __init__(self, notes: Sequence[Note]) -> None:
        self.lines: list[Line] = []
        wordings: list[int] = []
        profiles = []
        for note in notes:
            first, weight = len(self.lines), GENERAL if note.general else FATAL
            for wording in note.messages:
                parts = [(text, tokens(text)) for text in wording.text.strip().splitlines()]
                lines = [Line(text, found, 1, 0, FATAL, weight) for text, found in parts if found]
                wordings += [len(self.lines)] * len(lines)
                self.lines += lines
            profiles.append(_profile(note, self.lines[first:]))
        self.wording = np.array(wordings, np.intp)  # of each line: its wording's first line
        self.rarity = Rarity()
        packed = b"".join(part for p in profiles for part in (p.words, p.grams, p.features))
        self.rarity.add(np.frombuffer(packed, np.uint32), len(profiles))
        subjects = b"".join(p.subject_words for p in profiles)
        self.rarity.add(as_subject(np.frombuffer(subjects, np.uint32)), 0)
        self.pool = Pool(profiles, self.rarity, notes=True)
        self.general = self.pool.line_weights == GENERAL  # of each line

    def match(self, pasted: Sequence[Sequence[int]]) -> Matches:
        """A wording of several lines matches only as well as its worst line does."""
        size = len(self.lines)
        found = match(Lines.of(pasted, self.rarity), self.pool.lines, fragments=True)
        worst = 1 - greatest(self.wording, 1 - greatest(found.known, found.likeness, size), size)
        shared = totals(self.wording, greatest(found.known, found.shared, size), size)
        wording = self.wording[found.known]
        return found._replace(
            likeness=np.minimum(found.likeness, worst[wording]), shared=shared[wording]
        )


def _profile(note: Note, lines: list[Line]) -> Profile:
    symptoms = " ".join([note.cause, *(line.signature for line in lines)])
    answer = Answer(
        message_id=None,
        text=f"{note.cause.strip()}\n\n{note.fix.strip()}",
        why="a field note of this site" if note.local else "one of condor-kb's own field notes",
    )
    result = Result(
        id=note.id,
        kind="note",
        subject=note.title,
        url=note.manual or None,
        status="solved",
        answer=answer,
    )
    subject = terms(" ".join([note.title, *note.asked]))
    logged = [LogLine(line, features(line.tokens)) for line in lines]
    text = 2 * subject + terms(f"{symptoms} {note.fix}")
    return replace(profile(result, UNDATED, subject, text, logged), size=1 + len(note.asked))
