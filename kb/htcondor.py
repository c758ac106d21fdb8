"""What is particular to HTCondor in reading a log. The general rules serve any list's errors."""

import re

# 12/15 17:15:28, 12/15/24 17:15:28.123, or either with the year first.
CLOCK = r"\d{1,4}/\d\d?(?:/\d{1,4})? {1,2}\d\d:\d\d:\d\d(?:\.\d+)?"
DEBUG_FIELD = r"\((?:(?:fd|pid|tid|cid|bt):[\w:]+|D_[\w:|]+|\d+\.\d+|\?\.\?|[\d>]+)\):?"
EVENT = r"\d{3} \(\d+\.-?\d+\.\d+\)"
# A row of `condor_q -hold`, up to its reason: job, owner, and since when.
QUEUE_ROW = r"\d+\.\d+ +\S{1,40} +\d\d?/\d\d? +\d\d:\d\d(?= (?! *\d+\+))"
# Its totals, up to the held jobs. Those for all users are not the asker's.
TOTALS = r"(?:Total for (?!all )\S+ |\A)\d+ jobs;(?: \d+ \w+,){0,6}"
SECOND_HALF = ("HoldReasonSubCode", "LastHoldReasonSubCode")  # of the fact on the line before
# What begins a line in HTCondor's output, wherever reflowing has put it.
LINE_STARTS = (
    rf"{EVENT}(?: \S+ \d\d:\d\d:\d\d)?|{CLOCK}|{QUEUE_ROW}|\[\d+\] +(?:\d|:|not now)"
    r"|\([01]\) [A-Z]|Code \d+ Subcode|Hold reason:|Reason for last match|[A-Z]{3,}:\d{3,4}:"
    r"|\d+ +- +[A-Z]|\d+ (?:slots )?(?:are|reject|match|would)\b|Total for "
)

# Each rule is tried only on a line that holds its first text, which spares most lines all of them.
# These drop the words around a fault that differ with where it is reported.
WRAPPERS = (
    ("Error from", r"Error from (?:starter on )?(?:slot|vm)?\S*[@\d]\S*", ""),
    ("eason", r"(?:Last)?Hold ?[Rr]eason ?[:=]", ""),
    ('ERROR "', r'ERROR "', ""),
    (" in file ", r"at line \d+ in file \S+", ""),
    ("job(s)", r"Submitting job\(s\)\.*", ""),
    ("Hold state", r"Job \S+ going into Hold state", ""),
)
# These spell one fact the same way in every place that prints it.
SPELLINGS = (
    ("(code ", r"\(code (\d+),(-?\d+)\)", r"code \1 subcode \2"),
    ("/", r"\A *(\d+)/(-?\d+) +(?=[A-Za-z])", r"code \1 subcode \2 "),
    ("SubCode", r"\w*HoldReasonCode = (\d+) +\w*HoldReasonSubCode = ", r"code \1 subcode "),
    (" held", rf"{TOTALS} [1-9]\d* held(?:, \d+ suspended)?", "queue has held jobs"),
    ("] ", r"\A\[\d+\] +(\d+) ", r"slots \1 "),
    ("", r"\A(\d+) (?=(?:slots )?(?:are|reject|match|would)\b)", r"slots \1 "),
    ("  Of ", r"  Of (\d+) ", r" of slots \1 "),
    (":", r":(?<=[A-Z]{3}:)(\d{3,4}):", r" code \1 "),
    (" point ", r"(access|execution) point \w\S*", r"\1 point {name}"),
    ("user", r"((?:as|by|for) user |user=)(?!nobody|root)\w\S*", r"\1 {name}"),
    ("owner=", r"owner=\w+", r"owner {name}"),
    ("/_condor_std", r"from file \S*/_condor_std(?:out|err)\b", "from file _condor_stdout"),
    ("\\r'", r"\\r'", " stray carriage return "),
    ("^M", r"\^M", " stray carriage return "),
    ("_Process(", r"Create_Process\((?=[A-Za-z]:\\)", "Create_Process on Windows ("),
    ("/env:", r"/bin/env:", "/ env interpreter "),
)
RULES = [(hint, re.compile(rule), to) for hint, rule, to in WRAPPERS + SPELLINGS]
COUNTED = "slots"  # of the number after this word, only whether it is zero matters
ENDED_BY = (  # as signatures
    ("job was held", "job was released"),
    ("job was suspended", "job was unsuspended"),
    ("suspending all jobs", "continuing all jobs"),
)
ALARMS = frozenset({"hold", "held", "holdreason", "target", "nobody"})  # in lines worth reading
DECISIVE_WORDS = frozenset({"nobody", "root", "_condor_stdout"})
# These introduce the reason for a failure, whatever its own words are.
VERDICT = (
    rf'ERROR "|Error from \S*(?:slot|vm|starter)|Hold ?[Rr]eason ?[:=] |Hold state|\A{QUEUE_ROW}'
)

VERSION = re.compile(
    r"(?:ondorVersion:|[Cc]ondor(?:[ -](?:[Vv]ersion|release))?)[ :_-]{1,3}[Vv]?"
    r"((?:[6-9]|10|2\d|3\d)\.\d{1,2}(?:\.\d{1,2})?)\b(?!\.\d)"
)
SERIES = (6, 7, 8, 9, 10, 23)  # numbering then jumps, and goes on by the year


def respelt(line: str) -> str:
    for hint, rule, spelling in RULES:
        if hint in line and rule.search(line):
            line = rule.sub(spelling, line)
    return line


def versions(text: str) -> list[str]:
    """The HTCondor versions that a text names, in order."""
    return list(dict.fromkeys(VERSION.findall(text))) if "ondor" in text else []


def far_older(version: str, than: str) -> bool:
    """Two major series or more behind, by when defaults and wording have usually changed."""

    def series(text: str) -> int:
        major = int(text.partition(".")[0])
        return SERIES.index(major) if major in SERIES else len(SERIES) + major - SERIES[-1] - 1

    return series(than) - series(version) >= 2
