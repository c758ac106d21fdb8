"""Dates, counts and names as the pages word them."""

import calendar
import re
from datetime import datetime

from kb.identity import bare_subject

QUOTE_MARKS = re.compile(r"^[> |]++", re.MULTILINE)
SHORT_QUOTE = 6  # lines
SPELLINGS = {"Gpus": "GPUs", "Url": "URL", "Dagman": "DAGMan"}


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def preview(quote: str) -> str:
    """A short quote's words, which the reply below it leans on; of a long one, its length."""
    if (lines := quote.strip().count("\n") + 1) > SHORT_QUOTE:
        return counted(lines, "line")
    return " ".join(QUOTE_MARKS.sub("", quote[:300]).split())


def day(date: datetime | str) -> str:
    date = datetime.fromisoformat(date) if isinstance(date, str) else date
    return f"{date.day} {calendar.month_abbr[date.month]} {date.year}"


def month_name(month: str) -> str:
    return f"{calendar.month_name[int(month[5:])]} {month[:4]}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def subject(text: str) -> str:
    return bare_subject(text) or "(no subject)"


def topic(name: str) -> str:
    """A heading from the name of a file of notes."""
    words = name.replace("-", " ").capitalize().split()
    return " ".join(SPELLINGS.get(word, word) for word in words)
