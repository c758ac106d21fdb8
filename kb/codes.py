"""Find the hold codes, errnos, signals and exit codes in a paste, and say what they mean."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

import msgspec

from corpus.codes import Entry, numbered, tables

MAX_CODES = 20
# Real logs have a few dozen; without a bound, a flood of unknown numbers would be slow.
_MAX_DISTINCT_MATCHES = 500


class Code(msgspec.Struct, frozen=True):
    """A number found in a paste, and what it stands for."""

    kind: str
    number: str
    name: str
    meaning: str


# What only a log from that platform holds. Prose names platforms too freely to count.
_PLATFORM_MARKS = {
    "Linux": ("-linux", '"linux"', "/var/lib/condor", "/var/log/condor", "/etc/condor"),
    "macOS": ("_macos", "-macos", '"macos"', "-osx", '"osx"'),
    "Windows": ("c:\\", "d:\\", "-winnt", "_windows", "-windows", '"windows"'),
}


@dataclass(frozen=True)
class _Paste:
    """Lower-cased text, as the evidence for which platform's numbers it uses."""

    text: str

    @cached_property
    def platforms(self) -> set[str]:
        return {
            platform
            for platform, marks in _PLATFORM_MARKS.items()
            if any(mark in self.text for mark in marks)
        }

    def narrow(self, entries: list[Entry], number: int) -> list[Entry]:
        """Those of a number's entries that the text speaks for; none if it gives no clue."""
        quoted = [entry for entry in entries if entry.text and entry.text.lower() in self.text]
        return quoted or [e for e in entries if self.platforms.intersection(e.platforms(number))]


_FORMATS = {"event": "03d", "NTSTATUS": "#010X"}


def _code(kind: str, number: int, entry: Entry, platforms: Iterable[str] = ()) -> Code:
    meaning = f"{entry.text}. {entry.meaning}" if entry.text else entry.meaning
    if where := " and ".join(platforms):
        meaning = f"On {where}: {meaning}"
    shown = format(number, _FORMATS.get(kind, "d")).replace("X", "x")
    return Code(kind, shown, entry.name, meaning)


def _look_up(kind: str, paste: _Paste, number: int) -> list[Code]:
    """What a table says of a number: on the paste's platform, or else on each that has it."""
    entries = numbered(kind).get(number, [])
    if any(entry.platforms(number) for entry in entries):
        likely = paste.narrow(entries, number)
        if len(likely) == 1:
            return [_code(kind, number, likely[0])]
        entries = likely or entries
    return [_code(kind, number, entry, entry.platforms(number)) for entry in entries]


def _errno(paste: _Paste, number: int) -> list[Code]:
    # On Windows, HTCondor also prints Winsock and system errors as "errno".
    return _look_up("errno", paste, number) or _look_up("Windows error", paste, number)


def _ntstatus(paste: _Paste, number: int) -> list[Code]:
    return _look_up("NTSTATUS", paste, number % 2**32)


def _exit_status(paste: _Paste, number: int) -> list[Code]:
    """A shell reports a command that a signal killed as 128 plus the signal's number."""
    return _look_up("exit status", paste, number) or [
        Code(
            "exit status",
            str(number),
            signal.name,
            f"From a shell: signal {signal.number}. " + signal.meaning,
        )
        for signal in _look_up("signal", paste, number - 128)
    ]


def _subcode(reading: str, paste: _Paste, number: int) -> list[Code]:
    """Explain a subcode in the way that its hold code's entry names."""

    def described(name: str, meaning: str) -> list[Code]:
        return [Code("", str(number), name, meaning)]

    match reading:
        case "errno":
            return _errno(paste, number)
        case "transfer subcode" if number > 0 and number % 256 == 0:
            return described("PluginExit", f"A transfer plugin exited with status {number // 256}.")
        case "transfer subcode":
            return _look_up(reading, paste, number) or _errno(paste, number)
        case "hook subcode" if number < 0:
            return _look_up("signal", paste, -number)
        case "hook subcode":
            return described("HookStatus", "The hook's exit status, or the status it reported.")
        case "GRAM error":
            return described("GramError", "Globus's error number; the hold reason has its text.")
        case "resource subcode":
            return _look_up(reading, paste, number)
        case "startd subcode" if known := _look_up(reading, paste, number):
            return known
        case "startd subcode" | "chosen subcode":
            return described("Chosen", "Chosen by whoever wrote the policy or gave the command.")
    return []


def _hold(paste: _Paste, number: int, subcode: int = 0) -> list[Code]:
    for family in ("hold", "vacate"):
        for entry in numbered(f"{family} code").get(number, []):
            details = _subcode(entry.subcode, paste, subcode) if subcode else []
            return [
                _code(f"{family} code", number, entry),
                *(Code(f"{family} subcode", str(subcode), d.name, d.meaning) for d in details),
            ]
    return []


_Reader = Callable[..., list[Code]]


def _table(kind: str) -> _Reader:
    return partial(_look_up, kind)


@dataclass(frozen=True)
class _Rule:
    """A way that logs write a code. The reader is given the numbers in the pattern's groups."""

    reader: _Reader
    pattern: re.Pattern[str]
    needs: str = ""  # text without which the pattern is not tried


def _rule(reader: _Reader, pattern: str, needs: str = "") -> _Rule:
    return _Rule(reader, re.compile(pattern.replace("#", r"(-?\d{1,10})\b"), re.ASCII), needs)


_ERROR_STACKS = ("SECMAN", "AUTHENTICATE", "CEDAR", "SCHEDD", "GSI")

# Most telling first; "#" stands for a number. Each pattern starts with a literal, which `re`
# skips to quickly, so what comes before the literal is checked by looking behind.
_RULES = (
    # A transfer's own "Condor error code 13" is about its direction, and is no hold code.
    _rule(_hold, r"code(?<!error code)[ =]#,?\s{1,3}subcode[ =]#"),
    _rule(_hold, r"hold state \(code #,#"),
    _rule(_hold, r"reasoncode = #(?:\W{1,9}\w{4,10}reasonsubcode = #)?"),
    _rule(_hold, r":\d\d {1,9}#/# ", needs="code/sub"),
    _rule(_ntstatus, r"(0xc0000[0-9a-f]{3})\b"),
    _rule(_ntstatus, r"(-10737\d{5})\b"),
    _rule(_ntstatus, r"(32212\d{5})\b"),
    _rule(_table("signal"), r"signal[ =:]{1,3}#"),
    _rule(_exit_status, r"return value #"),
    _rule(_exit_status, r"process exited, pid=\d{1,10}, status=#"),
    _rule(_exit_status, r"terminated: exited with status #"),
    _rule(_exit_status, r"failed with status #"),
    _rule(_exit_status, r"exit[ _-]?code[ =]{1,3}#"),
    *(_rule(_table(name), f"{name.lower()}:#:") for name in _ERROR_STACKS),
    _rule(_errno, r"errno(?<!createprocess failed, errno)(?: is)?[\s=:]{1,4}#"),
    _rule(_table("Windows error"), r"createprocess failed, err(?:no)?=#"),
    _rule(
        _table("Windows error"),
        r"error(?:(?<=last-error)|(?<=lasterror)|(?<=wsaerror)|(?<=winerror))[ =:()]{1,5}#",
    ),
    _rule(_table("Windows error"), r"failed with nt status #"),
    _rule(_table("shadow exit code"), r"\(condor_shadow\)(?: pid \d{1,10})? exiting with status #"),
    _rule(
        _table("shadow exit code"),
        r"shadow pid \d{1,10} for job [\d.]{3,21} (?:exited with status|reports job exit reason) #",
    ),
    _rule(_table("DAGMan exit code"), r"\(condor_dagman\)(?: pid \d{1,10})? exiting with status #"),
    _rule(
        _table("daemon exit code"),
        r"\(condor_(?!shadow|dagman)\w{1,20}\)(?: pid \d{1,10})? exiting with status #",
    ),
    _rule(_table("daemon exit code"), r"\(pid \d{1,10}\) exited with status #"),
    _rule(_table("daemon exit code"), r"starter pid \d{1,10} exited with status #"),
    _rule(_table("event"), r" \((?<=\b(0\d\d) \()\d{3,10}\.-?\d{2,10}\.-?\d{2,3}\)"),
    _rule(_table("job status"), r"jobstatus(?<!\wjobstatus) = #"),
)


def _integer(digits: str) -> int:
    return int(digits, 16 if digits.startswith("0x") else 10)


def _found(paste: _Paste) -> Iterator[Code]:
    for rule in _RULES:
        if rule.needs in paste.text:
            distinct = dict.fromkeys(rule.pattern.findall(paste.text))
            for match in islice(distinct, _MAX_DISTINCT_MATCHES):
                groups = (match,) if isinstance(match, str) else match
                yield from rule.reader(paste, *(_integer(group) for group in groups if group))


def _is_routine(code: Code) -> bool:
    return any(entry.routine for entry in tables().get(code.kind, []) if entry.name == code.name)


def decode(text: str) -> list[Code]:
    """The distinct codes in a paste, most telling first."""
    telling: list[Code] = []
    routine: list[Code] = []
    seen = set()
    for code in _found(_Paste(text.lower())):
        if code not in seen:
            seen.add(code)
            (routine if _is_routine(code) else telling).append(code)
            if len(telling) == MAX_CODES:
                break
    return (telling + routine)[:MAX_CODES]


_EXITS = (
    _exit_status,
    _ntstatus,
    _table("shadow exit code"),
    _table("daemon exit code"),
    _table("DAGMan exit code"),
)

# The tables that a typed question's first word asks about.
_ASKED: dict[str, tuple[_Reader, ...]] = {
    "hold": (_hold,),
    "vacate": (_hold,),
    "errno": (_errno,),
    "signal": (_table("signal"),),
    "event": (_table("event"),),
    "exit": _EXITS,
    "return": (_exit_status, _ntstatus),
    "shadow": (_table("shadow exit code"),),
    "daemon": (_table("daemon exit code"),),
    "dagman": (_table("DAGMan exit code"),),
    "status": (_table("job status"), *_EXITS),
    "jobstatus": (_table("job status"),),
    "windows": (_table("Windows error"), _ntstatus),
    "winsock": (_table("Windows error"),),
    **{name.lower(): (_table(name),) for name in _ERROR_STACKS},
}
_TYPED_NUMBER = r"(0x[0-9a-f]{1,8}|-?\d{1,10})"
_QUESTION = re.compile(
    rf"([a-z][a-z ]{{0,30}}?)?[ :=]{{0,3}}{_TYPED_NUMBER}"
    rf"(?:[ ,/]{{1,3}}(?:subcode )?{_TYPED_NUMBER})?",
    re.ASCII,
)


def _named(name: str) -> list[Code]:
    return [
        _code(kind, number, entry, entry.platforms(number))
        for kind in tables()
        for number, entries in numbered(kind).items()
        for entry in entries
        if entry.name.lower() == name
    ]


def explain(text: str) -> list[Code]:
    """The codes in a paste, or in a question such as "hold 13 2", "SIGKILL" or a bare number."""
    typed = " ".join(text.lower().split())
    question = _QUESTION.fullmatch(typed)
    if not question:
        return _named(typed) or decode(text)
    words, number, subcode = question.groups("")
    paste = _Paste("")
    asked = next((_ASKED[word] for word in words.split() if word in _ASKED), ())
    if subcode:
        is_hold = not asked or _hold in asked
        return _hold(paste, _integer(number), _integer(subcode)) if is_hold else decode(text)
    if not asked and (pasted := decode(text)):
        return pasted
    readers = asked or [reader for readers in _ASKED.values() for reader in readers]
    return list(dict.fromkeys(code for read in readers for code in read(paste, _integer(number))))
