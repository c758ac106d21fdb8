"""Text that survives only inside quotes, because its message is lost or was never on the list."""

import re
import string
from collections.abc import Sequence

from kb import quotes, zones
from kb.records import Zone

# What quoting, rewrapping and a change of charset do to a text. Newlines stay.
UNSTABLE = f"{string.punctuation} \t\r\xa0‘’“”–—…\ufffd".encode()
ADDED_LINK = re.compile(r"<(?:mailto:|https?://|tel:)[^<>\n]{1,300}+>")
BLANKS = re.compile(r"\n\s*\n")
LOOKBACK = 1 << 16  # letters searched for a rewrapped line; the bound keeps the work linear
SHORTEST = 30  # letters; less is a scrap that some mailer changed


def letters(text: str) -> bytes:
    """The same for a line and for any quote of it."""
    return ADDED_LINK.sub("", text).encode(errors="ignore").translate(None, UNSTABLE)


class Seen:
    """Lines that can be recognised however they have been wrapped since."""

    def __init__(self) -> None:
        self.lines = {b""}
        self.recent = b""

    def add(self, lines: Sequence[bytes]) -> None:
        self.lines.update(lines)
        self.recent = (self.recent + b"".join(lines))[-LOOKBACK:]

    def new(self, lines: Sequence[bytes]) -> set[bytes]:
        return {line for line in set(lines) - self.lines if line not in self.recent}


def survivors(messages: Sequence[tuple[Zone, ...]]) -> list[str]:
    """For each of a thread's messages, what it is the first to quote, without quote marks."""
    seen = Seen()
    found = []
    for parts in messages:
        quoted = "\n".join(zone.text for zone in parts if zone.kind == "quote")
        found.append(unseen(quoted, seen) if quoted else "")
        if len(found) < len(messages):
            own = "\n".join(zone.text for zone in parts if zone.kind != "quote")
            seen.add(letters(own).split(b"\n"))
    return found


def unseen(quoted: str, seen: Seen) -> str:
    keys = letters(quoted).split(b"\n")
    new = seen.new(keys)
    seen.lines.update(keys)
    if sum(map(len, new)) < SHORTEST:
        return ""
    seen.add([key for key in keys if key in new])
    lines = zip(quoted.split("\n"), keys, [*keys[1:], b""], strict=True)
    # A blank line or a rule stays with the line below it.
    text = quotes.unquote("\n".join(line for line, key, below in lines if (key or below) in new))
    text = BLANKS.sub("\n\n", quotes.INTRODUCTION.sub("", f"\n{text}"))
    text = "\n".join(zone.text for zone in zones.split(text) if zone.kind != "signature").strip()
    return text if len(text) >= SHORTEST else ""
