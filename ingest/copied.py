"""A post copied from an archive's page as text: a subject, perhaps an author, and the body."""

import re

from ingest import headers, lists
from kb.identity import bare_subject
from kb.records import Message

CHROME = re.compile(
    r"(?:\s*+(?:Mailing List Archives|Public Access|Authenticated access|UW Madison"
    r"|Computer Sciences Department|Computer Systems Lab|\[(?:Date|Thread|Author) \w++\]))++\s*+",
    re.IGNORECASE,
)
NAVIGATION = re.compile(r"[\s*•]*+(?:(?:Prev|Previous|Next) by (?:Date|thread):|Follow-Ups:$)")
AUTHOR = re.compile(r"\s*+\[([^<>]{0,200}+<[^<>@]{1,200}+@[^<>]{0,200}+>)\]\s*+")
FIELD = re.compile(r"[\s*•]*+(Date|From|Subject):\s(.*)")
# Log lines start with tags too, such as [INFO] and [main].
LIST_NAME = re.compile(r".+-(?:users?|devel|dev|discuss|help|list|announce|world)")


def read(text: str) -> Message | None:
    """None for text that shows no sign of being a post, such as a log."""
    lines = [line for line in text.split("\n") if not CHROME.fullmatch(line)]
    filled = (number for number, line in enumerate(lines) if line.strip())
    if (first := next(filled, None)) is None:
        return None
    subject, start = headers.words(lines[first]), first + 1
    fields: dict[str, str] = {}
    for number in filled:
        if author := AUTHOR.fullmatch(lines[number]):
            name, value = "From", author[1]
        elif field := FIELD.fullmatch(lines[number]):
            name, value = field.groups()
        else:
            break
        if name in fields:
            break
        fields[name], start = value, number + 1
    list_name = lists.from_subject(subject)
    if "@" not in fields.get("From", "") and not LIST_NAME.fullmatch(list_name):
        return None

    end = next((n for n in range(start, len(lines)) if NAVIGATION.match(lines[n])), len(lines))
    body = "\n".join(lines[start:end]).rstrip()
    rest, _, last = body.rpartition("\n")
    if list_name and headers.words(last).startswith(subject):  # the page's title, uncut
        subject, body = headers.words(last), rest.rstrip()
    if not bare_subject(subject) and not body:
        return None
    name, address = headers.sender(fields.get("From", ""))
    return Message(
        subject=subject,
        author=name,
        address=address,
        date=headers.date(fields.get("Date", "")),
        text=body.strip("\n"),
    )
