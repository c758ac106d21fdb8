"""Recovering a log's own lines from what mail programs and terminals have made of them."""

import re
from collections import Counter
from itertools import compress, pairwise
from operator import and_

from kb import htcondor

LOOK_ALIKES = str.maketrans(
    dict.fromkeys("\xa0\u2007\u2009\u202f", " ")
    | dict.fromkeys("‘’‚′", "'")
    | dict.fromkeys("“”„″", '"')
    | dict.fromkeys("‐‑–—−", "-")
    | dict.fromkeys("\ufeff\u200b\xad", "")
    | {"…": "..."}
)
COLOUR = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]")
BACKSLASH_WRAP = re.compile(r"\\(?<=\S{9}\\)\n\n?(?=[a-z0-9._/])")

ISO_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
SYSLOG = r"[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d \S+ [\w./-]+(?:\[\d+\])?:"
CONTAINER = r"[\w.-]{1,40}[_-]\d+ +\| |\[pod/\S+\]|(?<=Z )std(?:out|err) [FP](?= )"
EPOCH = r"\(?1\d{9}(?:\.\d+)?\)?(?= )"
STAMP = rf"{htcondor.EVENT}|{htcondor.CLOCK}|{ISO_TIME}|{SYSLOG}|{CONTAINER}|{EPOCH}"
HEADER = re.compile(rf"(?:(?:{STAMP}|{htcondor.DEBUG_FIELD}|{htcondor.QUEUE_ROW}) *){{1,12}}+")

STARTS = rf"{htcondor.LINE_STARTS}|{ISO_TIME}|\.\.\. \d|ERROR: |WARNING: "
LINE_START = re.compile(rf"[ \t](?=[\d\[(.A-Z])(?<![:=-] )(?=({STARTS}))")
SENTENCE = r"I |Thanks|[A-Z][a-z]+\b.{0,80}?(?: I |\?$)"  # a person's, after a pasted line
OPENER = re.compile(
    rf"[ \t$*#]|\.\.\.$|--|==|ERROR|WARNING|Error\b|{STAMP}|{htcondor.LINE_STARTS}|{SENTENCE}"
)
NARROWEST_WRAP, WIDEST_WRAP = 60, 100
BLOCK = re.compile(r"(?s:.{1,2000000})[^\n]*")  # repaired one at a time, to bound memory
LONGEST_LINE = 1000  # characters; a longer one is read in pieces, so that work stays linear


def statements(text: str) -> list[str]:
    """The lines as their program printed them, or a paragraph's sentences as one line."""
    return [
        part
        for block in BLOCK.finditer(text)
        for line in _join_wraps(_single_spaced(_join_cuts(_clean_lines(block[0]))))
        for part in _split_reflowed(line)
    ]


def _clean_lines(text: str) -> list[str]:
    if not text.isascii():
        text = text.translate(LOOK_ALIKES)
    text = COLOUR.sub("", text).replace("\r\n", "\n")
    lines = BACKSLASH_WRAP.sub("", text).splitlines()
    return [_unquote(line) if line[:1] == ">" else line for line in lines]


def _single_spaced(lines: list[str]) -> list[str]:
    filled = [bool(line) and not line.isspace() for line in lines]
    adjacent = sum(map(and_, filled, filled[1:]))
    return list(compress(lines, filled)) if 10 * adjacent < sum(filled) else lines


def _unquote(line: str) -> str:
    marks = line[: len(line) - len(line.lstrip("> "))].rstrip()
    return line[len(marks) + 1 :] if line[len(marks) :].startswith(" ") else line[len(marks) :]


def _cut_width(lines: list[str]) -> int:
    """The column at which a terminal cut these lines, even inside words; or 0."""
    lengths = Counter(map(len, lines))
    wide = [length for length in lengths if length >= 40]
    width = max(wide, key=lambda length: (lengths[length], length), default=0)
    longer = sum(lengths[length] for length in wide if length > width)
    nearly = sum(lengths[width - short] for short in (1, 2, 3))  # as wrapping at spaces leaves
    if lengths[width] <= 2 * (longer + nearly):
        return 0
    if width % 10 == 0 and not longer:  # a usual width needs no more proof
        return width
    inside_words = sum(len(a) == width and b[:1].islower() for a, b in pairwise(lines))
    return width if inside_words >= 3 else 0


def _join_cuts(lines: list[str]) -> list[str]:
    if not (width := _cut_width(lines)):
        return lines
    pieces = [lines[0]]
    for before, line in pairwise(lines):
        pieces.append(
            line if len(before) == width and line and not HEADER.match(line) else "\n" + line
        )
    return "".join(pieces).split("\n")


def _join_wraps(lines: list[str]) -> list[str]:
    """A line goes on where the next word would not have fitted on it, or it ends in a space."""
    pieces = []
    before = ""
    for line in lines:
        wrapped = (
            line
            and before
            and (len(before) <= WIDEST_WRAP or " " not in before.strip())
            and len(before) + 1 + len(line.partition(" ")[0]) > NARROWEST_WRAP
        ) or (before.endswith(" ") and line[:1].islower())
        if not (wrapped or line.startswith(htcondor.SECOND_HALF)) or OPENER.match(line):
            pieces.append("\n")
        elif not (before.endswith("-") and before[-2:-1].isalnum()):
            pieces.append(" ")
        pieces.append(line)
        before = line
    return "".join(pieces).split("\n")


def _split_reflowed(line: str) -> list[str]:
    line = line.strip()
    if len(line) <= LONGEST_LINE and not LINE_START.search(line):
        return [line] if line else []
    header = HEADER.match(line)
    cuts, taken = [0], header.end() if header else 0
    for start in LINE_START.finditer(line, taken):
        if start.start() >= taken:  # else it is the rest of the same header
            cuts.append(start.end())
            header = HEADER.match(line, start.end())
            taken = header.end() if header else start.end(1)
    return [
        line[at : min(at + LONGEST_LINE, end)].strip()
        for begin, end in pairwise([*cuts, len(line)])
        for at in range(begin, end, LONGEST_LINE)
    ]


def body(line: str) -> str:
    """A line without its time stamp and the like."""
    header = HEADER.match(line)
    return line[header.end() :] if header else line
