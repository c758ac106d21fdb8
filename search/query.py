"""Queries in a form that belongs to neither engine."""

from typing import Literal, TypeAlias

from msgspec import Struct

TextField = Literal["text", "subject", "author", "lines"]  # hold terms, separated by spaces
TagField = Literal["list", "status", "version", "month", "error"]  # hold whole values


class Terms(Struct, frozen=True):
    """Any of these terms, each scored by BM25 times its weight."""

    field: TextField
    weights: dict[str, float]


class Phrase(Struct, frozen=True):
    """One term, or several in a row."""

    field: TextField
    terms: tuple[str, ...]


class Prefix(Struct, frozen=True):
    field: TextField
    start: str


class Tag(Struct, frozen=True):
    field: TagField
    value: str


class Period(Struct, frozen=True):
    """Threads begun from `start` and before `end`, in seconds. Undated ones began at UNDATED."""

    start: int | None
    end: int | None


class Either(Struct, frozen=True):
    parts: tuple["Query", ...]


class Every(Struct, frozen=True):
    """With no `scored` and no `filters`, this is every thread."""

    scored: tuple["Query", ...] = ()
    filters: tuple["Query", ...] = ()
    without: tuple["Query", ...] = ()


Query: TypeAlias = Terms | Phrase | Prefix | Tag | Period | Either | Every

UNDATED = -(2**40)
