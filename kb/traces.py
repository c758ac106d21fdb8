"""Recognising a removed message, and quotes of it, from hashes alone.

Its text is hashed in pieces that do not overlap, so that no piece helps to guess the next.
Equal words prove nothing, since logs and stock phrases recur. So a message loses words only if
something else ties it to the removed one, and then only the lines that repeat it.
"""

import re
from collections.abc import Iterator, Set
from itertools import accumulate, groupby, islice, pairwise, takewhile
from operator import itemgetter

from msgspec.structs import replace

from kb import footers, identity, quotes, zones
from kb.records import Message
from kb.survivors import letters
from kb.threads import SOON, WORD, name_of, topic

PLACEHOLDER = "[removed]"
# Lengths in letters and digits, which no rewrapping changes.
PIECE = 20
TELLING = 12  # a line or clause that few others would write in the same thread
SENTENCE = 40  # a clause that few others would write in any thread
COPIED = 32  # of a line that stands outside any quote
SCRAP = 2 * PIECE  # a shorter stretch may hold no whole piece
OPENING, SHORTEST_OPENING = 400, 60

CLAUSE_ENDS = str.maketrans(dict.fromkeys(".,:;?!", "\n") | {"\n": " "})
CLAUSE = re.compile(r"[^.,:;?!>|]++")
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
    occasions = (occasion(message, later) for later in range(3))
    return {*map(label, names), subject_mark(message), *opening(message), *occasions}


def subject_mark(message: Message) -> int:
    return name_of(f"topic {topic(message.subject)}")


def occasion(message: Message, later: int = 0) -> int:
    """Its subject in its month, or a later one: "Job is held" is asked anew every year."""
    month = int(message.date.timestamp()) // SOON if message.date else 0
    return name_of(f"topic {topic(message.subject)} @{month + later}")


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


def sentences(message: Message) -> set[str]:
    """Its prose, down to a line that starts with the sender's name: a signature may follow."""
    name = set(WORD.findall(message.author))
    prose = "\n.".join(zone.text for zone in zones.split(message.text) if zone.kind == "prose")
    lines = takewhile(lambda line: name.isdisjoint(WORD.findall(line)[:2]), prose.split("\n"))
    return set(clauses(" ".join(lines), SENTENCE))


def sayings(message: Message, said: Set[str]) -> set[int]:
    """Hashes of sentences, also with the sender's name, which alone would be easy to guess."""
    name = max(WORD.findall(message.author.casefold()), key=len, default="")
    sources = ("", name, topic(message.subject))
    return {saying(sentence, source) for sentence in said for source in sources}


def saying(sentence: str, source: str = "") -> int:
    return name_of(f"{source} said {sentence}")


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
    """Whether its reply headers, or its subject and date, put it with a removed message."""
    return occasion(message) in traces or any(label(r) in traces for r in message.references)


def cites(message: Message, traces: Set[int]) -> bool:
    """Whether it has a sentence of one, and its subject or its sender's name, as a forward does."""
    found = (clause for clause in clauses(message.text, SENTENCE) if saying(clause) in traces)
    return any(
        saying(sentence, source) in traces
        for sentence in islice(found, 3)  # any one would do, so a long paste need not be slow
        for source in {*WORD.findall(message.text.casefold()), topic(message.subject)} - {""}
    )


def scrub(message: Message, traces: Set[int]) -> Message:
    """The message without any removed one's words, attribution, Message-ID or URL."""
    is_tied = is_related(message, traces) or cites(message, traces)
    text = without_words(message, traces) if is_tied else message.text
    for word in set(text.replace(" at ", "@").translate(SEPARATORS).split()):
        if "@" in word or "://" in word:
            text = without_name(text, word.rstrip(".:"), traces)
    return replace(message, message_id=identity.message_id(message), text=text)


def without_words(message: Message, traces: Set[int]) -> str:
    parts = zones.split(message.text)
    # Logs and short lines recur by themselves, so they go only beside copied prose.
    prose = "\n".join(zone.text for zone in parts if zone.kind == "prose")
    copies = max(coverage(prose, traces)) >= COPIED
    depths = {n for n, ref in enumerate(reversed(message.references), 1) if label(ref) in traces}
    seen: set[int] = set()
    kept = []
    for zone in reversed(parts):  # an attribution's fate depends on what is below it
        if zone.kind == "quote":
            kept.append(unquoted(zone.text, traces, depths, seen))
        else:
            kept.append(uncopied(zone.text, traces) if copies else zone.text)
    return "\n".join(reversed(kept))


def without_name(text: str, word: str, traces: Set[int]) -> str:
    """A word may be "look@URL", since " at " has been read as "@", or "mid:ID"."""
    name = word.rpartition("@")[2] if "://" in word else word.rpartition(":")[2]
    if label(name) not in traces:
        return text
    return text.replace(name, PLACEHOLDER).replace(name.replace("@", " at "), PLACEHOLDER)


def coverage(text: str, traces: Set[int]) -> list[int]:
    """How many letters of each line belong to a removed text."""
    lines = lines_of(text)
    whole = "".join(lines)
    covered = bytearray(len(whole))
    for at in range(len(whole) - PIECE + 1):
        if name_of(whole[at : at + PIECE]) in traces:
            covered[at : at + PIECE] = b"\1" * PIECE
    for clause in set(clauses(text, TELLING)):  # a trimmed quote may hold no whole piece
        if name_of(clause) in traces and (at := whole.find(clause)) >= 0:
            covered[at : at + len(clause)] = b"\1" * len(clause)
    ends = accumulate(map(len, lines), initial=0)
    return [
        len(line) if line and name_of(line) in traces else covered.count(1, start, end)
        for line, (start, end) in zip(lines, pairwise(ends), strict=True)
    ]


def is_copy(key: str, count: int) -> bool:
    """Whether a line repeats a removed text from end to end, but for part of a piece."""
    return count >= TELLING and len(key) - count < min(count, PIECE)


def trimmed(line: str, count: int, traces: Set[int]) -> str:
    """Without copied clauses, if it has much of them: some mailers put a whole mail on one line."""
    if count < 2 * SENTENCE:
        return line
    for clause in CLAUSE.findall(line):
        if is_copy(unwrapped(clause), sum(coverage(clause, traces))):
            line = line.replace(clause.strip(), PLACEHOLDER)
    return line


def uncopied(text: str, traces: Set[int]) -> str:
    """Without lines that were copied with nothing to mark them as a quote."""
    bare = INITIALS.sub("", text)
    lines = zip(text.split("\n"), lines_of(bare), coverage(bare, traces), strict=True)
    return "\n".join(
        PLACEHOLDER if is_copy(key, count) else trimmed(line, count, traces)
        for line, key, count in lines
    )


def unquoted(quote: str, traces: Set[int], depths: Set[int], seen: set[int]) -> str:
    """Without a removed message's lines, and the attributions above them.

    `depths` are where reply headers say that it is quoted. `seen` gathers where it was found.
    """
    lines, keys, counts = quote.split("\n"), lines_of(quote), coverage(quote, traces)
    gone = [is_copy(key, count) for key, count in zip(keys, counts, strict=True)]
    below = None  # the depth of the block below, if that is the removed message's
    deepest = 0  # of its blocks; shallower ones are wrapped ends of lines
    for depth, is_attribution, block in reversed(list(quotes.blocks(quote))):
        if is_attribution:
            is_its = depth == below or depth + 1 in {deepest, *depths, *seen}
            gone[block] = [is_its] * len(lines[block])
        else:
            size = len(unwrapped(FOOTER.sub("", quotes.unquote("\n".join(lines[block])))))
            held = sum(counts[block])
            is_expected = depth in depths and (held > 0 or size < SCRAP)
            if is_its := size > 0 and (is_expected or 2 * held > size):
                gone[block] = with_scraps(keys[block], counts[block])
                deepest = max(deepest, depth)
        below = depth if is_its else None
    seen.add(deepest)
    kept = []
    for goes, run in groupby(zip(gone, lines, counts, strict=True), itemgetter(0)):
        kept += [f"> {PLACEHOLDER}"] if goes else [trimmed(line, n, traces) for _, line, n in run]
    return "\n".join(kept)


def with_scraps(keys: list[str], counts: list[int]) -> list[bool]:
    """Which lines go from a quote of a removed message: all but long runs that it did not hold."""
    gone = []
    for is_hit, run in groupby(zip(keys, counts, strict=True), lambda line: line[1] > 0):
        sizes = [len(key) for key, _ in run]
        gone += [is_hit or sum(sizes) < SCRAP] * len(sizes)
    return gone
