"""Dates, counts and names as the pages word them."""

import calendar
import re
from datetime import datetime

from kb.identity import bare_subject

QUOTE_MARKS = re.compile(r"^[> |]++", re.MULTILINE)
SPELLINGS = {"Gpus": "GPUs", "Url": "URL", "Dagman": "DAGMan"}


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rstrip() + "…"


def preview(quote: str) -> str:
    """The end of a quote, which is what the reply below it answers."""
    words = QUOTE_MARKS.sub("", quote[-1000:]).split()
    return ("… " if len(words) > 14 else "") + " ".join(words[-14:])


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
