"""Log lines that are known to say nothing about why a job failed."""

from functools import cache
from pathlib import Path

import msgspec
import rtoml

FILE = Path(__file__).with_name("lines.toml")


class KnownLines(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    harmless: tuple[str, ...]  # healthy pools print them
    consequences: tuple[str, ...]  # many unrelated faults end in them


@cache
def known_lines() -> KnownLines:
    return msgspec.convert(rtoml.load(FILE), KnownLines)
