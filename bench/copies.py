"""Any amount of mail, made of varied copies of real lists. Each copy is a list of its own."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path
from string import ascii_lowercase
from zlib import crc32

from msgspec.structs import replace

from ingest import formats, mbox
from kb.identity import bare_subject, has_reply_prefix
from kb.records import Message
from kb.threads import is_specific, topic

LONG_WORD = re.compile(r"([A-Za-z]{4,})")
RARE = 3  # threads; such words are names, paths and slips, which differ from list to list
HEAPS = 0.7  # a rare word's spellings grow as this power of the copies, after Heaps' law
ENDING = "\0"  # marks where a copy gives a rare word its own ending


def real_mail(folders: Iterable[Path]) -> list[Message]:
    """Shuffled by subject, so that any first part is a fair sample with whole threads."""
    messages = [
        replace(message, list_name=folder.resolve().name)
        for folder in folders
        for path in sorted(folder.iterdir())
        if formats.detect(path) == "mbox"
        for message in map(mbox.parse, formats.entries(path, "mbox"))
        if message.date and message.message_id
    ]
    distinct = {message.message_id: message for message in messages}
    return sorted(distinct.values(), key=lambda message: crc32(topic(message.subject).encode()))


class Copier:
    def __init__(self, messages: list[Message]) -> None:
        vocabularies = defaultdict[str, set[str]](set)
        for message in messages:
            words = LONG_WORD.findall(f"{message.subject} {message.text}".lower())
            vocabularies[topic(message.subject)].update(words)
        spread = Counter(word for words in vocabularies.values() for word in words)
        self.rare = {word for word, threads in spread.items() if threads <= RARE}
        self.common = sorted(spread.keys() - self.rare)
        # The mail ends today, because a search asks for recent threads apart.
        shift = datetime.now(UTC) - max(message.date for message in messages if message.date)
        self.months = defaultdict[tuple[str, str], list[tuple[str, str, str, str]]](list)
        for date, message in sorted(
            ((message.date + shift, message) for message in messages if message.date),
            key=lambda dated: dated[0],
        ):
            self.months[message.list_name, f"{date:%Y-%m}"].append(self._template(message, date))

    def _template(self, message: Message, date: datetime) -> tuple[str, str, str, str]:
        """Its topic, the headers but the subject, the subject, and the text."""
        references = " ".join(f"<{ENDING}{other}>" for other in message.references)
        head = (
            f"From list {date:%c}\nFrom: {message.author} <{message.address}>\n"
            f"Date: {format_datetime(date)}\nMessage-ID: <{ENDING}{message.message_id}>\n"
            f"References: {references}\n"
        )
        lead = "Re: " * has_reply_prefix(message.subject)
        subject = lead + self._marked(bare_subject(message.subject))
        text = self._marked(f"\n{message.text}").replace("\nFrom ", "\n>From ")
        return topic(message.subject), head, subject, text

    def _marked(self, text: str) -> str:
        parts = LONG_WORD.split(text)
        parts[1::2] = [word + ENDING if word.lower() in self.rare else word for word in parts[1::2]]
        return "".join(parts)

    def write(self, copy: int, folder: Path) -> None:
        """One folder for each real list, with one file a month."""
        for name, month in self.months:
            path = folder / f"{name}-{copy}" / f"{month}.mbox"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(self._month(name, month, copy)), "utf-8", "replace")

    def _month(self, name: str, month: str, copy: int) -> Iterator[str]:
        chance = random.Random(f"{name} {month} {copy}")
        for about, head, subject, text in self.months[name, month]:
            lot = crc32(f"{about} {copy}".encode())  # the same for a whole thread
            laps, letter = divmod(lot % round((copy + 1) ** HEAPS), len(ascii_lowercase))
            ending = ascii_lowercase[letter] + "x" * laps
            if is_specific(about):  # a subject such as "help" recurs as it is
                subject += f" {self.common[lot % len(self.common)]}"
            lines = text.split("\n")
            if len(lines) > 5:
                del lines[chance.randrange(1, len(lines))]
            rest = f"Subject: [{name}-{copy}] {subject}\n" + "\n".join(lines) + "\n\n"
            yield head.replace(ENDING, f"{copy}.") + rest.replace(ENDING, ending)
