"""A post to the list, for a paste that nothing here explains."""

from collections.abc import Sequence

from kb.lines import body
from kb.redact import redact
from search.reply import Reply
from web.excerpt import Row, decisive_lines

MOST_LINES = 8
SUBJECT_LENGTH = 72


def draft(reply: Reply, rows: Sequence[Row | int]) -> str:
    lines = decisive_lines(reply) or [row.text for row in rows if isinstance(row, Row)]
    # Together, so that a name which one line reveals is hidden in the others too.
    log = redact("\n".join(lines[:MOST_LINES])).split("\n")
    return "\n".join(
        [
            f"Subject: {body(log[0])[:SUBJECT_LENGTH].strip()}",
            "",
            "Hello,",
            "",
            "[What you were trying to do, and what has changed lately]",
            "",
            "This is what I see:",
            "",
            *(f"    {line}" for line in log),
            "",
            f"HTCondor version: {reply.version or '[what condor_version prints]'}",
        ]
    )
