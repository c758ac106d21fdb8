"""Splitting a message into its own prose, logs and config, its quotes and its signature.

As in kb.quotes, every line has a newline before it.
"""

import re
from collections.abc import Iterator

from kb import footers, quotes
from kb.records import Zone, ZoneKind

Stretch = tuple[ZoneKind, int]  # a kind, and where it ends

SETTING = r"(?:[+A-Za-z_][\w.]*+[ \t]*+@?=(?![=>])|use [A-Za-z]++ ?:|(?i:queue)(?: \d++)?[ \t]*+$)"
COMMENT = r"#.*+\n\n?[ \t]*+"
CONFIG = (
    rf"(?:{COMMENT}){{0,8}}+{SETTING}.*+"
    rf"(?:(?<=\\)\n.*+|\n[ \t]*+(?:{SETTING}|#|[(&|]|(?i:queue) ).*+)*+"
)

TIMED = r"\[?(?:\d\d?/\d\d(?:/\d++)? \d|\d{4}-\d\d-\d\d[ T]\d|\d\d:\d\d:\d\d|\d{10}\b)"
JOB = r"\d{3} \(\d++\.|\d++\.\d++(?::| {2})|-- (?:Schedd|Submitter|Failed)|ID {2}|slot\d[\d_]*+@"
JOB += r"|\.\.\.\n(?=\d{3} \()|The Requirements expression for"
COMPLAINT = (
    r"(?:ERROR|WARNING|FATAL|Traceback|Segmentation fault)\b|(?:Error|Warning)(?::| in | from | \d)"
    r"|[\w.]++(?:(?<=Error)|(?<=Exception)):|[A-Z]++:\d++:|\* checking |File \"|at [\w.$]++\("
    r"|[a-z./][\w./+-]*+(?:\[\d++\]|\(\d++\) ?|:\d++)*+:(?<![a-z]{5}:) "
    r"|[\w./+-]++: (?:error|warning|fatal|line \d)"
)
SHELL = r"[$%>] |>>> |\[?[\w.-]++@[\w.-]++[: ][^\n$#]{0,60}+[$#](?: |$)|[A-Z]:\\[^\n>]{0,80}+>"
COMMAND = r"[a-z./][\w./-]*+ --?[a-zA-Z]|condor_\w++(?: [\d.]++)?[ \t]*+$|[\w.]++ <- "
CODE = r".*+(?<=[;{}])(?<![a-z ]{12};)"
MARKDOWN = r"```[^`\n]*+(?:\n(?![ \t]*+```).*+)*+\n[ \t]*+```[ \t]*+$|`[^`\n]++`[ \t]*+$"
# Mailers wrap logs anywhere, so one goes on to the end of its paragraph, or until a person speaks.
SPEECH = (
    r"(?:I|We|My|Here|This|That|These|Any\w*+|Thanks?|However|But|but|So|And|Does|Is|What|How"
    r"|Then|then|which|When|If|It|You|Please|Now)[ ,'’]|[_=*-]{20,}+ *+$|$"
)
LOG = (
    rf"{MARKDOWN}"
    rf"|(?:{SHELL}|{COMMAND}).*+(?:\n(?![ \t\xa0]*+(?:{SPEECH}|{SETTING})).*+)*+"
    rf"|(?:{TIMED}|{JOB}|{COMPLAINT}|{CODE}).*+"
    rf"(?:(?:(?<=\\)\n)?\n(?![ \t\xa0]*+(?:{SPEECH})).*+)*+"
)
# Most lines begin with two plain words, and are passed over at once.
TECHNICAL = re.compile(
    r"\n[ \t\xa0]*+(?!\n|(?!Error|Warn|Segm|use |at )[A-Za-z][a-z',]*+ [a-z]++[ ,])"
    rf"(?:(?P<config>{CONFIG})|{LOG})",
    re.MULTILINE,
)


def split(text: str) -> tuple[Zone, ...]:
    """The zones, which joined by newlines give back the text. Blank lines join a neighbour."""
    lines = f"\n{text}"
    zones = []
    current: ZoneKind | None = None
    start = position = 0
    for kind, end in stretches(lines):
        if kind != current and position < end and not lines[position:end].isspace():
            if current:
                zones.append(Zone(current, lines[start + 1 : position]))
                start = position
            current = kind
        position = end
    zones.append(Zone(current or "prose", lines[start + 1 :]))
    return tuple(zones)


def stretches(lines: str) -> Iterator[Stretch]:
    position = 0
    for start, end in quotes.spans(lines):
        yield from unquoted(lines, position, start)
        yield "quote", end
        position = end
    yield from unquoted(lines, position, len(lines))


def unquoted(lines: str, position: int, stop: int) -> Iterator[Stretch]:
    if position == stop:
        return
    for start, end in footers.spans(lines, position, stop):
        yield from written(lines, position, start)
        yield "signature", end
        position = end
    yield from written(lines, position, stop)


def written(lines: str, position: int, stop: int) -> Iterator[Stretch]:
    for block in TECHNICAL.finditer(lines, position, stop):
        yield "prose", block.start()
        yield "config" if block.lastgroup else "log", block.end()
    yield "prose", stop


def own_text(zones: tuple[Zone, ...]) -> str:
    """What the sender wrote or pasted."""
    return "\n".join(zone.text for zone in zones if zone.kind not in ("quote", "signature"))
