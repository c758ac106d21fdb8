"""Finding what a message quotes, with or without quote marks.

Patterns here see a text with a newline before every line, the first too. A pattern that starts
with a literal newline is tried once a line, where `^` would be tried at every character.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

Span = tuple[int, int]


def marked_run(mark: str) -> re.Pattern[str]:
    """Marked lines and the blank ones between. ">From " is an mbox escape, except amid a quote."""
    line = rf"[ \t\xa0]{{0,8}}+(?!>From (?!.*+\n>)){mark}.*+"
    return re.compile(rf"\n{line}(?:\n(?:[ \t\xa0]*+\n){{0,5}}+{line})*+")


ANGLE_RUN = marked_run(">")
# Tables start with a bar too, so it is a quote mark only where an attribution leads to one.
ANGLE_OR_BAR_RUN = marked_run("[>|]")
BAR_STYLE = re.compile(r"wrote:\n\n?\| ")
MARKS = re.compile(r"\n(?:[ \t\xa0]{0,8}+(?:>|\|(?= |\n)))++ ?")
OUTER_MARK = re.compile(r"\n[ \t\xa0]{0,8}+[>|] ?")
PROMPT = re.compile(
    r"\n\s*+(?:>>> (?:import |from \w+ import |print\b|[\w.]++(?:[(\[]| ?= ?|\n|$))"
    r"|> ?(?:[\w.:$]++(?:\(| ?<- )|condor_\w++(?: -|\n|$)|[a-z./][\w./-]*+ --?[a-z]))"
)
# The end of a long line, which the replier's mailer wrapped without marking it.
STRAY_WRAP = re.compile(r"(?<=[^\n]{64})\n[a-z/(][^\s]{0,40}+(?: [^\s]{1,20}+){0,2} ?")

WROTE = r"wrote|writes|a .{1,2}crit|schrieb|escribi.{1,2}|ha scritto|schreef|escreveu|skrev|napisa"
CHINESE_WROTE = "写道："
WHEN = r"(?:On|Le|Am|El|Il|Op|Em|Den|At|\W) .{0,24}\d"
ATTRIBUTION = re.compile(
    rf"(?:{WHEN}.*\n(?!{WHEN}))?"  # a long one is wrapped
    rf"(?:(?!(?:As |.*\b(?:I|[Yy]ou|[Ww]e|it) wrote)).*\b(?:{WROTE})\b.{{0,90}}:"
    r"|(?:Quoting|Selon|Zitat von|Citando) .*:"
    r"|.*<[^<>\n]*(?:@| at | using )[^<>\n]*>.{0,20}:"
    r"|\d{4}[/-]\d\d?[/-]\d\d? .*<.*>"
    rf"|.*\bwrote(?: on .*\d.*)?|.*{CHINESE_WROTE}"
    rf"|{WHEN}.*\d:\d\d.*:)[ \t]*\Z"
)
LONGEST_ATTRIBUTION = 240

FROM = r"\*?(?:From|Von|De|Da|Van|Fra|Fr.n|Od|L.hett.j.) ?:"
SENT = r"\*?(?:Sent|Date|Gesendet|Datum|Envoy.{1,2}|Enviad[oa](?: el| em)?|Inviato|Verzonden"
SENT += r"|Sendt|Skickat|L.hetetty|Data|Fecha) ?:"
# What introduces a quote that has no marks: Outlook's headers, or an attribution in HTML mail.
UNMARKED = re.compile(
    r"\n[ \t]{0,8}+(?=[-_*FVDOLB])(?:"
    r"-{2,}+ ?(?i:original|forwarded|urspr|message d|mensaje|messaggio|oorspr|alkuper).{0,40}--.*+"
    r"|Begin forwarded message:"
    rf"|(?:[-_]{{20,}}+\s{{1,8}}+)?{FROM}.*+(?:\n.*+){{0,4}}?\n[ \t]*+{SENT}.*+"
    r"|On .{0,24}\d.{0,250}(?:\n.{0,100})?\bwrote:[ \t]*+$"
    r")",
    re.MULTILINE,
)
TO = r"\*?(?:To|C[cC]|An|Para|Til|Aan|À|Reply-To|Subject|Betreff|Objet|Asunto|Emne|Onderwerp) ?:"
HEADER_LINES = re.compile(  # a list of addresses may be wrapped
    rf"(?:\n\s{{0,4}}+(?:{FROM}|{SENT}|{TO}).*+(?:\n.{{1,80}}(?=\n{TO}))?)*+"
)
# Any line of an attribution, once its quote marks are gone.
INTRODUCTION = re.compile(
    rf"\n[ \t]*+(?:{FROM}.*+(?:\n.++){{0,8}}?\n\*?Subject:|_{{20,}}+(?=\n{FROM})"
    rf"|{FROM}|{SENT}|{TO}|-{{2,}}+ ?(?:Original|Forwarded)"
    rf"|{WHEN}.{{0,40}}\d:\d\d|(?:Quoting|Selon) (?=.*:$)"
    rf"|(?=.{{0,60}}+(?<= wrote)$)|(?=.{{0,200}}+(?<={CHINESE_WROTE})$)"
    r"|[^<\n]{0,80}+<(?=[^<>\n]{0,64}(?:@| at )[^<>\n]{1,80}+> ?$)"
    rf"|(?=.{{0,200}}+(?:(?<=:)|(?<=: ))$).*?(?:\b(?:{WROTE})\b|>)).*+",
    re.MULTILINE,
)


def spans(lines: str) -> Iterator[Span]:
    """Where the quotes are, each with its attribution, in order."""
    runs = ANGLE_OR_BAR_RUN if "\n| " in lines and BAR_STYLE.search(lines) else ANGLE_RUN
    position = seen = 0
    attributed = False
    for run in runs.finditer(lines):
        start, end = run.span()
        opening, seen = UNMARKED.search(lines, seen, start), end
        if opening:
            if lines[headers_end(lines, opening.end()) : start].strip():
                yield unmarked(lines, opening)
                return
            start, attributed = opening.start(), True
        elif (above := attribution_start(lines, position, start)) is not None:
            start, attributed = above, True
        elif position and STRAY_WRAP.fullmatch(lines, position, start):
            start = position
        elif not attributed and PROMPT.match(lines, start, end):
            continue
        yield start, end
        position = end
    if opening := UNMARKED.search(lines, seen):
        yield unmarked(lines, opening)


def unmarked(lines: str, opening: re.Match[str]) -> Span:
    """A reply must be somewhere: with none above an attribution, it is in the text below."""
    if opening[0].rstrip().endswith("wrote:") and not lines[: opening.start()].strip():
        return opening.span()
    return opening.start(), len(lines)


def attribution_start(lines: str, low: int, quote: int) -> int | None:
    low = max(low, quote - LONGEST_ATTRIBUTION)
    above = lines[low:quote].rstrip()
    last = above.rfind("\n")
    if last < 0 or not (above.endswith((":", ">", CHINESE_WROTE)) or "wrote" in above[last:]):
        return None
    for start in (above.rfind("\n", 0, last), last):
        if start >= 0 and ATTRIBUTION.match(above, start + 1):
            return low + start
    return None


def peel(quote: str) -> tuple[str, str]:
    """A quote's attribution, and the quoted message as its sender wrote it."""
    attribution, rest = introduction(quote)
    if not attribution:
        mark = OUTER_MARK.search(f"\n{rest}")
        cut = mark.start() if mark else len(rest)
        attribution, rest = rest[:cut], rest[cut:]
    if OUTER_MARK.match(f"\n{rest}"):
        rest = OUTER_MARK.sub("\n", f"\n{rest}")[1:]
    return (attribution, rest) if attribution else introduction(rest)  # Apple Mail marks it too


def introduction(quote: str) -> tuple[str, str]:
    lines = f"\n{quote.lstrip()}"
    opening = UNMARKED.match(lines)
    cut = headers_end(lines, opening.end()) if opening else 0
    return lines[1:cut], lines[cut:].lstrip()


def headers_end(lines: str, start: int) -> int:
    headers = HEADER_LINES.match(lines, start)
    return headers.end() if headers else start


class Block(NamedTuple):
    """An attribution, or a run of one sender's lines."""

    depth: int
    is_attribution: bool
    lines: slice


def blocks(quote: str) -> Iterator[Block]:
    bare = INTRODUCTION.sub(lambda found: "\n\0" * found[0].count("\n"), f"\n{unquote(quote)}")
    kinds: list[tuple[int, bool]] = []
    for line, text in zip(quote.split("\n"), bare.split("\n")[1:], strict=True):
        marks = MARKS.match(f"\n{line}")
        kind = len("".join(marks[0].split())) if marks else 0, text == "\0"
        kinds.append(kind if text.strip() or not kinds else kinds[-1])
    end = 0
    for kind, run in groupby(kinds):
        start, end = end, end + len(list(run))
        yield Block(*kind, slice(start, end))


def unquote(quote: str) -> str:
    """The text without its quote marks, at any depth."""
    return MARKS.sub("\n", f"\n{quote}")[1:]
