"""Recognising a removed message, and quotes of it, from hashes alone.

Its text is hashed in pieces that do not overlap, so that no piece helps to guess the next.
"""

import re
from collections.abc import Iterator, Set
from itertools import accumulate, groupby, pairwise

from msgspec.structs import replace

from kb import footers, identity, quotes, zones
from kb.records import Message, Zone
from kb.survivors import letters
from kb.threads import name_of, topic

PLACEHOLDER = "[removed]"
# Lengths in letters and digits, which no rewrapping changes.
PIECE = 20
TELLING = 12  # a line or clause that few others would write in the same thread
UNIQUE = 40  # a clause that nobody would write in any thread
COPIED = 32  # of a line that stands outside any quote
OPENING, SHORTEST_OPENING = 400, 60

CLAUSE_ENDS = str.maketrans(dict.fromkeys(".,:;?!", "\n") | {"\n": " "})
SEPARATORS = str.maketrans(dict.fromkeys("<>()[]\"',;", " "))
FOOTER = re.compile(rf"^[ \t]*+(?:{footers.FOOTER})", re.MULTILINE)
INITIALS = re.compile(r"^ {0,8}+\w{1,12}+>", re.MULTILINE)  # as in "  Ann> it fails"
HOST = re.compile(r"(?:@| at )[\w.-]++")  # archives hide it, each in its own way


def label(name: str) -> int:
    """The hash of a Message-ID, a post's id, or a page on any mirror of its archive."""
    if "://" in name:
        name = "/".join(name.partition("#")[0].split("/")[-3:]).replace("htcondor-", "condor-")
    return name_of(f"label {name}")


def labels(message: Message) -> set[int]:
    """What names it, and what marks a later message as a copy of it or a reply to it."""
    names = [identity.message_id(message), identity.post_id(message)]
    if message.url and not message.url.endswith("/"):  # else it is a whole month's page
        names.append(message.url)
    return {*map(label, names), subject_mark(message), *opening(message)}


def subject_mark(message: Message) -> int:
    return name_of(f"topic {topic(message.subject)}")


def opening(message: Message) -> set[int]:
    """The same for a copy that has another Message-ID, or none."""
    own = HOST.sub("", zones.own_text(zones.split(message.text))[: 10 * OPENING])
    start = unwrapped(own)[:OPENING]
    return (
        {name_of(f"{topic(message.subject)} {start}")} if len(start) >= SHORTEST_OPENING else set()
    )


def wording(message: Message, step: int = PIECE) -> set[int]:
    """Hashes of what the sender wrote. With a step of 1, of all that could be mistaken for it."""
    found: set[str] = set()
    for is_quote, run in groupby(zones.split(message.text), lambda zone: zone.kind == "quote"):
        if is_quote:
            continue
        parts = list(run)
        text = FOOTER.sub("", "\n".join(zone.text for zone in parts))
        whole = unwrapped(text)
        found |= {whole[at : at + PIECE] for at in range(0, len(whole) - PIECE, step)}
        found |= {whole[-PIECE:], unwrapped(zones.own_text(tuple(parts)))[-PIECE:]}
        found |= {line for line in lines_of(text) if len(line) >= TELLING}
        prose = ".".join(zone.text for zone in parts if zone.kind == "prose")
        found |= set(clauses(prose, TELLING))
    return set(map(name_of, found - {""}))


def lines_of(text: str) -> list[str]:
    return letters(text).decode("latin-1").split("\n")


def unwrapped(text: str) -> str:
    return "".join(lines_of(text))


def clauses(text: str, shortest: int) -> Iterator[str]:
    return (clause for clause in lines_of(text.translate(CLAUSE_ENDS)) if len(clause) >= shortest)


def is_removed(message: Message, traces: Set[int]) -> bool:
    return label(identity.message_id(message)) in traces or (
        subject_mark(message) in traces and not traces.isdisjoint(opening(message))
    )


def is_related(message: Message, traces: Set[int]) -> bool:
    """Whether it belongs with a removed message, by its subject or its reply headers."""
    return subject_mark(message) in traces or any(label(r) in traces for r in message.references)


def repeats(message: Message, traces: Set[int]) -> bool:
    """Whether it has a whole sentence of one, as a forward or a reply to a digest may."""
    return not traces.isdisjoint(map(name_of, clauses(message.text, UNIQUE)))


def scrub(message: Message, traces: Set[int]) -> Message:
    """The message without any removed one's words, attribution, Message-ID or URL."""
    related = is_related(message, traces)
    text = (
        without_words(message, traces, related)
        if related or repeats(message, traces)
        else message.text
    )
    for word in set(text.replace(" at ", "@").translate(SEPARATORS).split()):
        if "@" in word or "://" in word:
            text = without_name(text, word.rstrip(".:"), traces)
    return replace(message, message_id=identity.message_id(message), text=text)


def without_words(message: Message, traces: Set[int], related: bool) -> str:
    parts = zones.split(message.text)
    # Logs and short lines recur by themselves, so they go only beside copied prose.
    prose = "\n".join(zone.text for zone in parts if zone.kind == "prose")
    copies = related and max(coverage(lines_of(prose), traces)) >= COPIED
    depths = {n for n, ref in enumerate(reversed(message.references), 1) if label(ref) in traces}
    kept = []
    for zone in reversed(parts):  # an attribution's fate depends on what is below it
        if zone.kind == "quote":
            kept.append(unquoted(zone, traces, depths))
        else:
            kept.append(uncopied(zone, traces) if copies else zone.text)
    return "\n".join(reversed(kept))


def without_name(text: str, word: str, traces: Set[int]) -> str:
    """A word may be "look@URL", since " at " has been read as "@", or "mid:ID"."""
    name = word.rpartition("@")[2] if "://" in word else word.rpartition(":")[2]
    if label(name) not in traces:
        return text
    return text.replace(name, PLACEHOLDER).replace(name.replace("@", " at "), PLACEHOLDER)


def coverage(lines: list[str], traces: Set[int]) -> list[int]:
    """How many letters of each line belong to a removed text."""
    whole = "".join(lines)
    covered = bytearray(len(whole))
    for at in range(len(whole) - PIECE + 1):
        if name_of(whole[at : at + PIECE]) in traces:
            covered[at : at + PIECE] = b"\1" * PIECE
    ends = accumulate(map(len, lines), initial=0)
    return [
        len(line) if line and name_of(line) in traces else covered.count(1, start, end)
        for line, (start, end) in zip(lines, pairwise(ends), strict=True)
    ]


def uncopied(zone: Zone, traces: Set[int]) -> str:
    """Without lines that were copied with nothing to mark them as a quote."""
    keys = lines_of(INITIALS.sub("", zone.text))
    lines = zip(zone.text.split("\n"), keys, coverage(keys, traces), strict=True)
    return "\n".join(
        PLACEHOLDER if count >= COPIED or count == len(key) >= TELLING else line
        for line, key, count in lines
    )


def unquoted(zone: Zone, traces: Set[int], depths: set[int]) -> str:
    """Lines at one depth are one sender's, so they go together, with their attribution.

    `depths` are where a removed message is quoted. Its scraps may hold no whole piece, so there
    any scrap goes. Depths that are found here are added.
    """
    lines = zone.text.split("\n")
    counts = coverage(lines_of(zone.text), traces)
    kept: list[str] = []
    below = None  # the depth of the block below, if that has gone
    for depth, is_attribution, block in reversed(list(quotes.blocks(zone.text))):
        text = "\n".join(lines[block])
        if is_attribution:
            gone = depth + 1 in depths or depth == below
        elif any(counts[block]) or holds_phrase(text, traces):
            gone = True
            depths.add(depth)
        else:
            gone = depth in depths and 0 < len(unwrapped(text)) < 2 * PIECE
        if not gone or below is None:
            kept.append(f"> {PLACEHOLDER}" if gone else text)
        below = depth if gone else None
    return "\n".join(reversed(kept))


def holds_phrase(text: str, traces: Set[int]) -> bool:
    return not traces.isdisjoint(map(name_of, (unwrapped(text), *clauses(text, TELLING))))
