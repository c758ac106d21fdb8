"""Pastes to try, taken from the field notes."""

from collections.abc import Sequence

from corpus.notes import Note
from web.markup import VARIABLE

LABELS = {
    "memory-limit-exceeded": "Over the memory limit",
    "exec-format-error": "Will not execute",
    "authentication-failed": "Cannot authenticate",
    "collector-unreachable": "No collector",
}


def examples(notes: Sequence[Note]) -> dict[str, str]:
    """By label, a note's first message that has no blank to fill."""
    found: dict[str, str] = {}
    for note in notes:
        if note.id in LABELS:
            for message in note.messages:
                if not VARIABLE.search(message.text):
                    found.setdefault(LABELS[note.id], message.text)
    return found
