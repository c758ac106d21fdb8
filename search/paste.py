"""A paste read as a log: which of its lines decide the fault, and how many faults it has."""

import numpy as np
from numpy.typing import NDArray

from kb import htcondor, severity
from kb.lines import HEADER, body
from kb.severity import CONSEQUENCE, FAILURE, FATAL, Line
from search.arrays import Floats, Indices, greatest
from search.matching import Lines, Matches, features, match
from search.notebook import Notebook
from search.rarity import Rarity

MOST_LINES = 1000  # the weightiest distinct lines are compared with the notes
MOST_GROUPED = 200  # and with each other
KEY_LINES = 24  # and with threads
MOST_ERRORS = 20
READ_AS_WORDS = 20_000  # characters; beyond them, only errors are
OTHER_WORDINGS = 10
RECOGNISED = 0.6  # the likeness from which a line is taken to be a note's
SAME = 0.6  # or a variant of another line
SPECIFIC = 0.72  # the sureness from which that note tells one error from another
NO_MORE = 0.9  # the likeness from which a line says no more than a note's
SERIOUS = 0.25  # the focus from which an error is listed
NEARBY = 6  # lines within which a lesser error is taken to follow from a greater one
PAST = 0.6  # what is left of the focus on a state that has ended
HEARSAY = 0.8  # what a match is worth when it is by way of a note's other wording


class Paste:
    """Its key lines come in order of focus: how likely each is to decide, from 0 to 1."""

    def __init__(self, text: str, notebook: Notebook, rarity: Rarity) -> None:
        every = severity.read(text)
        lines = sorted(every, key=lambda line: -line.weight)[:MOST_LINES]
        pieces = [features(line.tokens) for line in lines]
        weight = np.array([line.weight for line in lines])
        found = notebook.match(pieces)
        # A harmless line is no note's, and a mere consequence only if it is so to the letter.
        routine = np.array([line.is_routine for line in lines], bool)
        found = found._replace(likeness=found.likeness ** (1 + 1.5 * routine[found.pasted]))
        found = found.where(~routine[found.pasted] | (weight[found.pasted] > 0))
        found = _unless_explained(found, lines, notebook)
        note, known, general = _notes(found, notebook, len(lines))
        focus = _focus(lines, weight, known, Lines.of(pieces, rarity).mass)
        focus *= np.where(_past(lines), PAST, 1)

        order = np.argsort(-focus, kind="stable")
        faults = [n for n in order[:MOST_GROUPED] if known[n] or lines[n].is_error]
        faults[1:] = [n for n in faults[1:] if known[n] or not _is_paragraph(lines[n])]
        specific = np.where(known >= SPECIFIC, note, -1)
        errors = _distinct(
            [n for n in faults if focus[n] > SERIOUS], lines, pieces, specific, rarity
        )
        others = [n for n in order[:KEY_LINES] if n not in errors and focus[n] > 0.02]
        keep = np.array([*errors, *others][:KEY_LINES], np.intp)
        keep = keep[np.argsort(-focus[keep], kind="stable")]
        place = np.full(len(lines), -1)
        place[keep] = np.arange(len(keep))

        self.lines = [lines[n] for n in keep]
        self.focus = focus[keep]
        self.vague = np.array([general[n] or lines[n].is_generic for n in keep], bool)
        self.errors = {int(place[n]): count for n, count in errors.items()}  # by key line
        self.note_matches = found._replace(pasted=place[found.pasted])
        self.note_matches = self.note_matches.where(self.note_matches.pasted >= 0)

        # Old threads word a fault as old versions did, and the note on it knows how.
        wordings = np.flatnonzero(notebook.pool.line_owner == note[keep[0]]) if len(keep) else ()
        hearsay = [features(notebook.lines[n].tokens) for n in wordings[:OTHER_WORDINGS]]
        self.sought = Lines.of([pieces[n] for n in keep] + hearsay, rarity)
        self.stands_for = np.array([*range(len(keep)), *[0] * len(hearsay)], np.intp)
        self.worth = np.array([1.0] * len(keep) + [HEARSAY] * len(hearsay))

        self.log_share = _log_share(lines, known)
        self.harmless = [
            line.text
            for line, fault in zip(lines, known, strict=True)
            if line.severity >= FAILURE and line.weight < 0.1 and not fault
        ]
        self.healthy = not known.any() and _looks_routine(every)
        self.untitled = known.any() or any(HEADER.match(line.text) for line in every[:2])

    def as_question(self, text: str) -> str:
        """The text to read as words. A log has no title, so its key lines are put first."""
        text = text.strip()
        if len(text) > READ_AS_WORDS or (self.untitled and self.errors and text.count("\n")):
            errors = [body(self.lines[line].text) for line in self.errors]
            return "\n".join([*errors, text[:READ_AS_WORDS]])
        return text


def _unless_explained(found: Matches, lines: list[Line], notebook: Notebook) -> Matches:
    """A note on "Job was held" is of use only while no other line says why."""
    general = notebook.general[found.known]
    mere = [n for n in set(found.pasted[general]) if lines[n].is_consequence]
    if not any(line.is_error and n not in mere for n, line in enumerate(lines)):
        return found
    return found.where(~(general & np.isin(found.pasted, mere)))


def _past(lines: list[Line]) -> list[bool]:
    """The lines of a hold or a suspension that ended, and did not come back."""
    events = {line.signature: line for line in lines}
    spans = [(events[a], events[b]) for a, b in htcondor.ENDED_BY if a in events and b in events]
    return [
        any(a.position <= line.position < b.position and line.count <= b.count for a, b in spans)
        for line in lines
    ]


def _notes(
    found: Matches, notebook: Notebook, size: int
) -> tuple[Indices, Floats, NDArray[np.bool]]:
    """Each line's note (or -1), how surely that names the fault, and if it has many causes."""
    found = found.where(found.likeness >= RECOGNISED)
    sureness = found.strength * notebook.pool.line_weights[found.known]
    best = greatest(found.pasted, sureness, size)
    winners = found.where(sureness == best[found.pasted])
    note = np.full(size, -1)
    note[winners.pasted] = notebook.pool.line_owner[winners.known]
    general = notebook.general[winners.known] & (winners.likeness >= NO_MORE)
    return note, best, np.isin(np.arange(size), winners.pasted[general])


def _focus(lines: list[Line], weight: Floats, known: Floats, rarity: Floats) -> Floats:
    """By severity and rarity; a known fault before an unknown one; cause before consequence."""
    focus: Floats = weight * rarity / (rarity + 1) * (1 - 0.4 * known.max(initial=0))
    focus = np.maximum(focus, known * (0.85 + 0.15 * weight))
    stamped = np.array([bool(HEADER.match(line.text)) for line in lines], bool)
    if 3 * stamped.sum() > 2 * len(lines):  # in a daemon's log, the rest is some child's output
        focus *= np.where(stamped, 1, 0.8)
    position = np.array([line.position for line in lines])
    earlier = np.sort(position[focus > 0.5]).searchsorted(position)
    focus *= 0.85 + 0.15 / (1 + earlier)
    return focus


def _is_paragraph(line: Line) -> bool:
    return not line.is_printed and len(line.tokens) > 25


def _distinct(
    faults: list[int], lines: list[Line], pieces: list[list[int]], note: Indices, rarity: Rarity
) -> dict[int, int]:
    """Group error lines, most decisive first, and give each group's first line and its count."""
    alike = np.zeros((len(faults), len(faults)), bool)
    if len(faults) > 1:
        compared = Lines.of([pieces[n] for n in faults], rarity)
        found = match(compared, compared)
        alike[found.pasted, found.known] = found.likeness >= SAME
    counts: dict[int, int] = {}
    for k, n in enumerate(faults):
        line = lines[n]
        for leader in counts:
            first = faults[leader]
            if alike[k, leader] and note[n] in (note[first], -1):
                counts[leader] += line.count
                break
            close = abs(line.position - lines[first].position) <= NEARBY
            if note[n] == note[first] != -1 or (note[n] == -1 and close and line.severity < FATAL):
                break  # the same fault in other words, or its consequence
        else:
            if len(counts) < MOST_ERRORS:
                counts[k] = line.count
    return {faults[k]: count for k, count in counts.items()}


def _log_share(lines: list[Line], known: Floats) -> float:
    """From 0 for a question in prose, to 1 for a bare log or one with a known fault."""
    if len(lines) == 1 and not known[0] and ":" not in lines[0].text:
        return 0.0  # "docker pull fails" sounds like an error, and is a question
    logged = sum(
        len(line.tokens)
        for line, fault in zip(lines, known, strict=True)
        if fault or line.is_routine or line.is_error or HEADER.match(line.text)
    )
    share = logged / max(sum(len(line.tokens) for line in lines), 1)
    return float(np.clip((max(share, known.max(initial=0)) - 0.55) / 0.3, 0, 1))


def _looks_routine(lines: list[Line]) -> bool:
    """Many lines are known to be harmless, and none of the rest speaks of failure."""
    if any(line.severity >= FAILURE and line.weight >= CONSEQUENCE for line in lines):
        return False
    return 3 * sum(line.is_routine for line in lines) > len(lines)
