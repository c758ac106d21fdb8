"""Cutting a reply down to the passage that matters."""

import re
from collections.abc import Iterator

from kb import cues
from kb.footers import FAREWELL
from kb.records import Zone

LONGEST = 700
READ = 4000  # characters of a reply among which its passage is looked for

NAME = r"[A-ZÀ-Þ][\w.'?-]*+(?: [A-ZÀ-Þ][\w.'?-]*+){0,2}"
GREETING = re.compile(
    r"\s*+(?:(?i:hi|hello|hey|dear|greetings|good morning)\b"
    rf"(?:,? (?:{NAME}|all|there|list|again)(?= ?[,:!.-]| *+$))?(?: ?[,:!.-]++| *+$|.{{0,30}}, *+$)"
    rf"|(?!Try|Use|Set|Run|See|Yes|No\b|Example|Note){NAME} ?[,:-][ \xa0]*+$"
    r"|(?i:(?:see |comments |answers |replies )?(?:inline|below)(?: below)?)[.:]*+ *+$)",
    re.MULTILINE,
)
SIGNED = r"[-~/] ?[A-Z]\w*+ *+$|(?<=[^:]\n\n)[A-Z][a-z]++(?: [A-Z][a-z]*+)? *+$"
CLOSING = re.compile(
    rf"\n\s*+(?:{FAREWELL}|[-_=*]{{2,}}+ *+$|{SIGNED})(?:\s*+-? ?{NAME})?\s*+\Z", re.MULTILINE
)
BLANKS = re.compile(r"\n(?:[ \t\xa0]*+\n)++")
# Where a passage may begin or end: after a paragraph, or a sentence or line of a long one.
PARAGRAPH = re.compile(r"(?<=[^:]\n\n)")
SENTENCE = re.compile(r"(?<=[a-z)][.?!]\s)(?=\s*+[A-Z])")
LINE = re.compile(r"(?<=[^\\]\n)")
PARTICULARS = re.compile(r"\n[ \t]{2}|://|=| --?[a-z]|_[A-Za-z]")  # commands, links, knobs


def passage(zones: tuple[Zone, ...]) -> str:
    """The sender's own lines, unchanged, without greeting, quotes or signature."""
    own = "\n".join("" if zone.kind in ("quote", "signature") else zone.text for zone in zones)
    text = BLANKS.sub("\n\n", own[:READ]).rstrip()
    for _ in range(2):
        if (greeting := GREETING.match(text)) and greeting.end() < len(text):
            text = text[greeting.end() :].lstrip(" ")
    text = text.strip("\n")
    if closing := CLOSING.search(text, max(0, len(text) - 80)):
        text = text[: closing.start()].rstrip()
    return text if len(text) <= LONGEST else best_run(list(pieces(text)))


def pieces(
    text: str, cuts: tuple[re.Pattern[str], ...] = (PARAGRAPH, SENTENCE, LINE)
) -> Iterator[str]:
    if len(text) <= LONGEST:
        yield text
    elif cuts:
        for piece in cuts[0].split(text):
            yield from pieces(piece, cuts[1:])
    else:
        yield text[: LONGEST - 2].rsplit(" ", 1)[0] + " …"


def best_run(parts: list[str]) -> str:
    """The consecutive parts that hold most advice and fit; the earliest, if several do."""
    values = [value(part) / (1 + place / 10) for place, part in enumerate(parts)]
    best, most = (0, 1), 0.0
    end = size = 0
    for start, part in enumerate(parts):
        while end < len(parts) and size + len(parts[end]) <= LONGEST:
            size += len(parts[end])
            end += 1
        if (total := sum(values[start:end])) > most:
            best, most = (start, end), total
        size -= len(part)
    return "".join(parts[slice(*best)]).strip("\n").rstrip()


def value(part: str) -> float:
    words = cues.plain(part)
    advice = min(2, len(cues.ADVICE.findall(words)))
    return len(part) / LONGEST + advice + bool(PARTICULARS.search(part)) - (" ? " in words) / 2
