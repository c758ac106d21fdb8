"""The part of a paste worth showing: its decisive lines, among their neighbours."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from kb.addresses import HIDDEN
from kb.lines import statements
from search.reply import Reply
from web.public import masked

WHOLE = 12  # a paste of no more lines is shown whole
CONTEXT = 1

Mark = Literal["decisive", "harmless", "plain"]


class Row(Struct, frozen=True):
    text: str  # not yet masked
    mark: Mark
    leading: bool  # the most decisive line of all


def _decisive_lines(reply: Reply) -> list[str]:
    """The paste's errors; or, if it has none, the lines by which its best match was found."""
    if reply.errors or reply.verdict == "healthy":
        return [error.line for error in reply.errors]
    sure = [result for result in reply.results[:1] if result.confidence != "weak"]
    return [line.query for result in sure for line in result.matched_lines]


def excerpt(text: str, reply: Reply) -> list[Row | int]:
    """The lines to show, as the search read them, and between them how many are left out."""
    lines = statements(text)
    marks: dict[int, Mark] = dict.fromkeys(_first_places(reply.harmless, lines), "harmless")
    decisive = list(_first_places(_decisive_lines(reply), lines))
    marks.update(dict.fromkeys(decisive, "decisive"))

    shown: Iterable[int] = range(len(lines))[-WHOLE:]  # a log's news is at its end
    if marks and len(lines) > WHOLE:
        near = {at + step for at in marks for step in range(-CONTEXT, CONTEXT + 1)}
        shown = sorted(at for at in near if 0 <= at < len(lines))
    rows: list[Row | int] = []
    end = 0
    for at in shown:
        rows += [at - end, Row(lines[at], marks.get(at, "plain"), at in decisive[:1])]
        end = at + 1
    return [row for row in [*rows, len(lines) - end] if row != 0]


def _first_places(wanted: Iterable[str], lines: list[str]) -> Iterator[int]:
    for line in wanted:
        start = line.partition(HIDDEN)[0]  # spares masking every line of a long log
        for at, other in enumerate(lines):
            if start in other and line in masked(other):
                yield at
                break
