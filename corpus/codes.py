"""The code tables of codes.toml, read when first needed."""

from collections import defaultdict
from functools import cache
from importlib.resources import files

import msgspec


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One row of a table."""

    number: int | dict[str, int]  # by platform, where they differ
    name: str
    meaning: str
    text: str = ""  # what strerror says
    subcode: str = ""  # how to read a hold code's subcode
    routine: bool = False  # healthy runs show it too

    def platforms(self, number: int) -> list[str]:
        """Where the entry has this number; empty if its number is the same everywhere."""
        if isinstance(self.number, int):
            return []
        return [platform for platform, own in self.number.items() if own == number]


@cache
def tables() -> dict[str, list[Entry]]:
    """Every table, under the kind of code that it lists."""
    data = files("corpus").joinpath("codes.toml").read_bytes()
    return msgspec.toml.decode(data, type=dict[str, list[Entry]])


@cache
def numbered(kind: str) -> dict[int, list[Entry]]:
    """A table's entries by number. Platforms can give one number to several."""
    index = defaultdict(list)
    for entry in tables()[kind]:
        numbers = {entry.number} if isinstance(entry.number, int) else set(entry.number.values())
        for number in numbers:
            index[number].append(entry)
    return dict(index)
