"""Fitting text to the screen, without ever re-wrapping a command or a line of config."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

from cli.terminal import Row, Span, Style
from kb.codes import Code
from kb.records import ZoneKind

BLANK: Row = ()
INDENT = "  "
INLINE_CODE = re.compile(r"(`[^`\n]{1,200}`)")
GLUE = "\ue000"  # of private use; stands for a space that must not become a line break
# Only a line with a few of these is taken for a sentence. A command rarely has any.
SMALL_WORD = re.compile(r" (?:a|an|and|are|be|is|it|not|of|on|that|the|this|to|with|you)(?= )")
SMALL_WORDS_IN_A_SENTENCE = 2


class Screen(NamedTuple):
    width: int = 80
    height: int = 30

    @classmethod
    def measure(cls) -> Self:
        """A pipe gets the same layout everywhere. A terminal keeps a line for the prompt."""
        if not sys.stdout.isatty():
            return cls()
        size = shutil.get_terminal_size()
        return cls(max(40, min(size.columns, 100)), max(22, min(size.lines - 2, 40)))

    def rows_taken(self, rows: Iterable[Row]) -> int:
        """A line that is too wide runs on to further rows."""
        widths = (sum(len(span.text) for span in row) for row in rows)
        return sum(max(1, -(-width // self.width)) for width in widths)

    def wrap(self, text: str, style: Style = "plain", indent: str = "") -> list[Row]:
        """Sentences, with `inline code` and long words such as URLs kept whole."""
        glued = INLINE_CODE.sub(lambda code: code[0].replace(" ", GLUE), text)
        lines = textwrap.wrap(
            glued, self.width - len(indent), break_long_words=False, break_on_hyphens=False
        )
        return [[Span(indent), *_spans(line.replace(GLUE, " "), style)] for line in lines]

    def labelled(self, label: str, text: str, most: int = 1, style: Style = "plain") -> list[Row]:
        """Text beside a label, in so many rows at most. What is too long loses its middle."""
        room = max(20, self.width - len(label))
        text = " ".join(text.split())
        length = room * most
        while len(lines := textwrap.wrap(_abridged(text, length), room)) > most:
            length -= 4
        margins = [label, *[" " * len(label)] * most]
        return [[Span(margins[n], "faint"), Span(line, style)] for n, line in enumerate(lines)]

    def note_text(self, text: str) -> Iterator[Row]:
        """In a field note, indented lines are commands."""
        for line in text.strip("\n").split("\n"):
            if line[:1].isspace():
                yield _verbatim(line, "code")
            else:
                yield from self.wrap(line, indent=INDENT) or [BLANK]

    def mail_text(self, text: str, kind: ZoneKind) -> Iterator[Row]:
        """Mail keeps its own lines. Only a long one that is plainly a sentence is wrapped."""
        style: Style = "plain" if kind == "prose" else "code"
        if kind in ("quote", "signature"):
            style = "faint"
        for line in text.split("\n"):
            if kind == "prose" and len(INDENT + line) > self.width and _is_sentence(line):
                yield from self.wrap(line, indent=INDENT)
            else:
                yield _verbatim(line, style)


def clipped(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{_start(text, max(length - 3, 0))}..."


def code_name(code: Code) -> str:
    return f"{code.kind} {code.number}" + (f" ({code.name})" if code.name else "")


def _abridged(text: str, length: int) -> str:
    """A log line's end, with its errno, says as much as its start."""
    half = max((length - 5) // 2, 1)
    if len(text) <= length:
        return text
    return f"{_start(text, half)} ... {_start(text[::-1], half)[::-1]}"


def _start(text: str, length: int) -> str:
    """Ends with a whole word, unless that would waste much of the room."""
    space = text.rfind(" ", length * 2 // 3, length + 1)
    return text[: space if space > 0 else length].rstrip(",.;:")


def _spans(line: str, style: Style) -> list[Span]:
    parts = INLINE_CODE.split(line)
    return [Span(part, "code" if n % 2 else style) for n, part in enumerate(parts) if part]


def _verbatim(line: str, style: Style) -> Row:
    return [Span(INDENT + line.rstrip(), style)] if line.strip() else BLANK


def _is_sentence(line: str) -> bool:
    return not line[0].isspace() and len(SMALL_WORD.findall(line)) >= SMALL_WORDS_IN_A_SENTENCE
