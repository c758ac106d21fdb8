"""A post to the list, for a paste that nothing here explains."""

from collections.abc import Sequence
from textwrap import shorten

from kb.addresses import HIDDEN
from kb.lines import body
from kb.redact import redact
from web.excerpt import Row

SUBJECT_LENGTH = 72
CONTEXT = 20_000  # characters
DIVIDER = "\0"  # decoded text has none


def draft(text: str, rows: Sequence[Row | int], version: str | None) -> str:
    shown = [row for row in rows if isinstance(row, Row) and row.text]
    chosen = [row for row in shown if row.mark == "decisive"] or shown
    headline = next((row.text for row in chosen if row.leading), "")
    # An edited paste comes back masked, and the redactor knows a name only before a host.
    context = text[:CONTEXT].replace(HIDDEN, "@example.org")
    # Redacted with the rest of the paste, which may be what shows a word to be someone's name.
    parts = (body(headline), "\n".join(row.text for row in chosen), context)
    subject, log, _ = map(str.strip, redact(f"\n{DIVIDER}\n".join(parts)).split(DIVIDER))
    subject = shorten(subject, SUBJECT_LENGTH, placeholder="")
    return "\n".join(
        [
            f"Subject: {subject or '[The fault, in a few words]'}",
            "",
            "Hello,",
            "",
            "[What you were trying to do, and what has changed lately]",
            "",
            "This is what I see:",
            "",
            *(f"    {line}" for line in log.split("\n")),
            "",
            f"HTCondor version: {version or '[what condor_version prints]'}",
        ]
    )
