"""How much each line of a log says about why something failed."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from msgspec import Struct

from corpus.lines import known_lines
from kb import htcondor
from kb.lines import HEADER, statements
from kb.signatures import CODE_WORDS, GAP, REASONS, SOME, is_code, tokens

FATAL, FAILURE, WARNING, CONSEQUENCE, PLAIN = 1.0, 0.7, 0.4, 0.25, 0.15
MOSTLY = (
    0.8  # of a known line must be there: its parts, like "no such file", are in real errors too
)
LONG = 2000  # lines, from which a text is skimmed

VERDICT = re.compile(
    rf"{htcondor.VERDICT}|(?:ERROR|FATAL|Error|error|Exception)(?: \d+)?: |Segmentation fault"
)
FAILURE_WORDS = frozenset(
    """abnormal abort aborted aborting bad corrupt crash crashed denied died disconnected err errno
    error errors exceeded exceeds exception expired fail failed failing fails failure fatal illegal
    insufficient invalid killed malformed mismatch missing refused refusing rejected segfault
    timeout unable unexpected unknown unreachable unrecognized unresolved unsupported""".split()  # noqa: SIM905
)
WARNING_WORDS = frozenset({"warning", "warn", "not", "no", "undefined"})
FAILURE_PAIRS = frozenset(
    {("can", "not"), ("could", "not"), ("not", "found"), ("no", "such"), ("not", "exist")}
    | {("timed", "out"), ("not", "allowed"), ("not", "supported"), ("of", "memory"), ("slots", "0")}
)
GENERIC_WORDS = CODE_WORDS.union(
    *map(str.split, REASONS),
    (GAP, "or", "on", "device", "is", "operation", "failed", "fatal", "disk", "system", "read"),
    ("segmentation", "fault", "core", "dumped", "bus", "aborted", "killed", "line"),
)
PERSONAL_WORDS = frozenset({"i", "me", "we", "our", "anyone", "thanks", "hi", "hello"})
NEVER_VARIES = FAILURE_WORDS | WARNING_WORDS | htcondor.DECISIVE_WORDS
# Cheap ways to tell that a line may matter, and that lines are repeats, before reading with care.
ALARMS = FAILURE_WORDS | WARNING_WORDS | CODE_WORDS - {"value"} | htcondor.ALARMS | {"t", "cannot"}
ALARM_WORDS = frozenset(word.encode() for word in ALARMS | {"return", "timed", "fault"})
ONLY_LETTERS = bytes(c if chr(c).islower() and c < 128 else ord(" ") for c in range(256))
NO_DIGITS = str.maketrans("", "", "0123456789")
CODE = re.compile(rf"(?:{'|'.join(word[1:] for word in sorted(CODE_WORDS))})\W{{1,3}}(\d+)")


class Line(Struct, frozen=True):
    """One distinct line of a text."""

    text: str  # as it first appears
    tokens: tuple[str, ...]
    count: int
    position: int
    severity: float  # by its wording alone
    weight: float  # its severity, less whatever is known to be routine or a mere consequence

    @property
    def signature(self) -> str:
        return " ".join(self.tokens)

    @property
    def is_error(self) -> bool:
        return self.weight > WARNING

    @property
    def is_printed(self) -> bool:
        """Surely by a program, and not by a person."""
        return self.severity == FATAL or HEADER.match(self.text) is not None

    @property
    def is_generic(self) -> bool:
        """It says no more than any program would of an errno or a signal."""
        return all(token in GENERIC_WORDS or is_code(token) for token in self.tokens)

    @property
    def is_routine(self) -> bool:
        """Mostly known to be harmless, or a mere consequence."""
        return self.weight < 0.65 * self.severity

    @property
    def is_consequence(self) -> bool:
        """It is known to say that something failed, and not why."""
        return not _ramp(_phrases()[1].unexplained(self.tokens))


class Phrases:
    """Known lines, recognised also with other names in them, or run on into their neighbours."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.holders: dict[tuple[str, str], list[int]] = {}
        self.needed: list[float] = []
        for n, signature in enumerate({tokens(line) for line in lines} - {()}):
            pairs = set(_pairs(signature).values())
            self.needed.append(MOSTLY * len(pairs))
            for pair in pairs:
                self.holders.setdefault(pair, []).append(n)

    def unexplained(self, line: tuple[str, ...]) -> float:
        """The share of a line that no known line accounts for."""
        places: dict[int, list[int]] = {}
        pairs = _pairs(line)
        for at, pair in pairs.items():
            for n in self.holders.get(pair, ()):
                places.setdefault(n, []).append(at)
        left = list(line)
        for n, found in places.items():
            if len(found) >= self.needed[n] and len({pairs[at] for at in found}) >= self.needed[n]:
                for at in found:
                    left[at : at + 2] = GAP, GAP
        left = [token for token in left if token != GAP]
        share = len(left) / (len(line) - line.count(GAP))
        decides = not NEVER_VARIES.isdisjoint(left) or any(map(is_code, left))
        return max(0.8, share) if decides else share


def _pairs(line: tuple[str, ...]) -> dict[int, tuple[str, str]]:
    """Neighbouring words by position; a word between two gaps pairs with the gap."""
    runs = zip((GAP, *line), line, (*line[1:], GAP), strict=False)
    return {
        at: (word, after)
        for at, (before, word, after) in enumerate(runs)
        if word != GAP and (after != GAP or before == GAP)
    }


@cache
def _phrases() -> tuple[Phrases, Phrases]:
    known = known_lines()
    return Phrases(known.harmless), Phrases(known.harmless + known.consequences)


def read(text: str, most_quiet: int = LONG) -> list[Line]:
    """A text's distinct lines, in order. Repeats only add to a line's count.

    Of the lines that show no sign of trouble, only the first `most_quiet` are read.
    """
    groups: list[list[str]] = []
    for group in _repeats(statements(text)):
        line = group[0]
        if _may_matter(line) or (len(groups) < LONG and HEADER.match(line)):
            groups.append(group)
        elif most_quiet and " I " not in line:
            groups.append(group)
            most_quiet -= 1
    found: dict[tuple[str, ...], tuple[str, int]] = {}
    for group in groups:
        first, count = found.get(signature := tokens(group[0]), (group[0], 0))
        found[signature] = first, count + len(group)
    found.pop((), None)
    lines = []
    for position, (signature, (line, count)) in enumerate(found.items()):
        level = severity(line, signature)
        lines.append(Line(line, signature, count, position, level, _weight(level, signature)))
    return lines


def _may_matter(line: str) -> bool:
    words = line.encode(errors="replace").lower().translate(ONLY_LETTERS).split()
    return not ALARM_WORDS.isdisjoint(words) or "Error" in line or "Exception" in line


def _repeats(lines: list[str]) -> Iterable[list[str]]:
    if len(lines) < LONG:
        return ([line] for line in lines)
    repeats: dict[tuple[str, ...], list[str]] = {}
    for line in lines:
        repeats.setdefault((line.translate(NO_DIGITS), *CODE.findall(line)), []).append(line)
    return repeats.values()


def severity(line: str, signature: tuple[str, ...]) -> float:
    personal = not PERSONAL_WORDS.isdisjoint(signature) and not HEADER.match(line)
    if signature[-1] in ("ok", "passed"):  # as in "checking for errors ... OK"
        return PLAIN
    if VERDICT.search(line):
        return FAILURE if personal else FATAL
    if (
        not FAILURE_WORDS.isdisjoint(signature)
        or not FAILURE_PAIRS.isdisjoint(pairwise(signature))
        or any(is_code(token) and token not in ("0", SOME) for token in signature)
    ):
        return CONSEQUENCE if personal else FAILURE
    if personal:
        return 0.0
    return PLAIN if WARNING_WORDS.isdisjoint(signature) else WARNING


def _weight(level: float, signature: tuple[str, ...]) -> float:
    if not level:
        return 0.0
    harmless, harmless_or_consequence = _phrases()
    weight = level * _ramp(harmless.unexplained(signature))
    if weight > CONSEQUENCE:
        return max(CONSEQUENCE, level * _ramp(harmless_or_consequence.unexplained(signature)))
    return weight


def _ramp(share: float) -> float:
    """A stray word does not make a known line new, and a known phrase does not make one old."""
    return min(1.0, max(0.0, (share - 0.1) / 0.3))


def error_signatures(text: str) -> list[str]:
    """The signatures of a text's errors, the most severe first."""
    errors = [line for line in read(text) if line.is_error]
    return [line.signature for line in sorted(errors, key=lambda line: -line.weight)]
