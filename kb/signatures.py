"""Signatures: log lines with what varies masked, and what decides the fault kept."""

import re
from itertools import chain

from kb import htcondor
from kb.lines import body
from kb.memo import Memo

GAP = "*"  # stands for anything that varies between two reports of one fault
SOME = "1+"
LONGEST_WORD = 300

VARIABLE = re.compile(
    r"""
      \{[a-z_-]+\}                               # a field note's placeholder
    | <?\w{2,9}://\S* | <\S*[:.]\S* | \S*[&?]\w+=\S*    # URLs, <ip:port?options>, their fragments
    | (?<![\w.+-])[\w.+-]*+@[^\s'",;)]*           # user@host
    | (?<![\w.~+-])(?:[A-Za-z]:(?=\\))?[\w.~+-]*+[/\\][^\s'",;()]*   # paths
    | (?<![\w.-])\d++(?:[.:,-]\d++)++             # addresses, job ids, times, versions
    | (?<![\w.-])[\w-]*+(?:\.[\w-]++)++(?<![A-Z])(?!\() # host and file names
    | \b[xX]{3,}\b                               # redactions
    """,
    re.VERBOSE,
)
MAY_VARY = re.compile(r"[\d{<&?@/\\xX]|\.\w")  # spares plain words the pattern above
# Attributes and exceptions, such as TARGET.Memory, look like host names but for the capital.
# A short ending, as in intro.Rmd, is a file's.
QUALIFIED_NAME = re.compile(
    r"(?<![\w./\\@-])(?:[A-Za-z]++\.)++(?=[A-Z][a-z]\w{3})|(?i:\b(?:target|my)\.)"
)
TOKEN = re.compile(r"\0|(?<!\w)-\d+\b|\w+(?:'t)?")
NUMBER = re.compile(r"-?\d{1,10}|0x[0-9a-f]{1,8}")
DIGITS = re.compile(r"\d+")
# A number after one of these says which fault it is.
CODE_WORDS = frozenset({"errno", "error", "status", "signal", "code", "subcode", "value", "rc"})
# The system's words for an errno decide as its number does. Two words of each are enough.
REASONS = (
    *("such file", "permission denied", "not permitted", "space left", "quota exceeded"),
    *("format error", "only file", "a directory", "connection refused", "no route", "timed out"),
    "carriage return",  # no errno, but it turns "no such file" into another fault
)
CONTRACTIONS = {"can't": ("can", "not"), "cannot": ("can", "not"), "won't": ("will", "not")}


def signature(line: str) -> str:
    """Words and codes in lower case, separated by spaces."""
    return " ".join(tokens(line))


def tokens(line: str) -> tuple[str, ...]:
    words = htcondor.respelt(body(line.strip())).split()
    kept = [last := GAP]
    for token in chain.from_iterable(map(WORD_TOKENS.__getitem__, words)):
        if token < ":":  # a gap or a number, as these sort before letters
            if last == htcondor.COUNTED and token != GAP:
                token = token if token == "0" else SOME
            elif last == GAP:
                continue
            elif last not in CODE_WORDS:
                token = GAP
        kept.append(last := token)
    return tuple(kept[1 : -1 if last == GAP else None])


def is_code(token: str) -> bool:
    return token[0] in "-0123456789"


def _word_tokens(word: str) -> tuple[str, ...]:
    if len(word) > LONGEST_WORD:
        return (GAP,)
    if MAY_VARY.search(word):
        word = VARIABLE.sub("\0", QUALIFIED_NAME.sub("", word))
    found: list[str] = []
    for token in TOKEN.findall(word):
        lower = token.lower()
        if lower in CONTRACTIONS:
            found += CONTRACTIONS[lower]
        elif lower.endswith("n't"):
            found += [lower[:-3] or GAP, "not"]
        elif NUMBER.fullmatch(lower):
            found.append(lower)
        elif token[0].isupper() and "_" in token:  # a knob, such as SLOT1_EXECUTE
            found.append(DIGITS.sub("", lower))
        else:
            found.append(GAP if token == "\0" or DIGITS.search(token) else lower)
    return tuple(found)


WORD_TOKENS = Memo(_word_tokens)
