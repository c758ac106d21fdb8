"""What a mail's headers say, by the same rules for every format."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parsedate_to_datetime

from kb.text import decode

LONGEST_VALUE = 2000  # of a header that people read; the rest is dropped
MOST_REFERENCES = 50  # the nearest ones are enough to join a thread

HEAD = re.compile(rb"(?:(?:[!-9;-~]{1,80}+[ \t]?:|[ \t]|>?From )[^\n]*+(?:\n|\Z))*+")
FIELD = re.compile(rb"^([!-9;-~]{1,80}+)[ \t]?:([^\n]*+(?:\n[ \t][^\n]*+)*+)", re.MULTILINE)


def split(raw: bytes) -> tuple[dict[bytes, bytes], bytes]:
    """A mail's headers by lower-case name, the first of each, and its body."""
    end = head.end() if (head := HEAD.match(raw)) else 0
    fields = {name.lower(): value for name, value in reversed(FIELD.findall(raw, 0, end))}
    return fields, raw[end:]


ENCODED_WORD = re.compile(r"=\?[\w*:.-]{1,40}\?[bq]\?[^?]*+\?=", re.IGNORECASE | re.ASCII)
ENCODED_RUN = re.compile(
    rf"{ENCODED_WORD.pattern}(?: ?{ENCODED_WORD.pattern})*+", ENCODED_WORD.flags
)


def words(value: str) -> str:
    """A header on one line, with its encoded words (RFC 2047) read."""
    line = " ".join(value.split())[:LONGEST_VALUE]
    return " ".join(ENCODED_RUN.sub(_decode_run, line).split()) if "=?" in line else line


def _decode_run(run: re.Match[str]) -> str:
    try:
        return "".join(decode(data, charset) for data, charset in decode_header(run[0]))
    except HeaderParseError:
        return run[0]


NAME_THEN_ADDRESS = re.compile(r"(?P<name>.*)<(?P<address>[^<>]*+)>[^<>]*+")
ADDRESS_THEN_NAME = re.compile(r"(?P<address>[^()]*+)\((?P<name>.*)\)")  # Pipermail's form
# Added by lists that send under their own address. Google Groups puts the name in quotes.
LIST_SUFFIX = re.compile(r"(?:---)? via [\w.-]+$|(?<=') via .+")
DOMAIN = re.compile(r"(?<=.)(?:@| at ).*")


def sender(value: str) -> tuple[str, str]:
    """The name to show, and the address. Archives mangle addresses past any strict parser."""
    line = words(value)
    found = NAME_THEN_ADDRESS.fullmatch(line) or ADDRESS_THEN_NAME.fullmatch(line)
    name, address = (found["name"], found["address"]) if found else ("", line)
    name = LIST_SUFFIX.sub("", name.replace("\\", "").strip('" ')).strip("\"' ")
    return DOMAIN.sub("", name or address).strip(), address.strip().replace(" at ", "@").lower()


BRACKETED = re.compile(r"<([^<>]{1,998}+)>")
# As in "Message from Ann <ann@example.org> of Monday <the@id>".
NAMED_ADDRESS = re.compile(r"\bfrom\s[^<>]{0,100}+<[^<>]{1,200}+>", re.IGNORECASE)


def message_id(value: str) -> str:
    """The id without angle brackets, or the spaces that folding put into it."""
    found = BRACKETED.search(value)
    return "".join((found[1] if found else value.strip().strip("<>")[:998]).split())


def references(listed: str, in_reply_to: str = "") -> tuple[str, ...]:
    """The ids in References and In-Reply-To, oldest first, without the prose around them."""
    parents = BRACKETED.findall(NAMED_ADDRESS.sub("", in_reply_to))[:1]
    if not parents and "@" in in_reply_to and len(in_reply_to.split()) == 1:
        parents = [in_reply_to]
    ids = ["".join(found.split()) for found in (*BRACKETED.findall(listed), *parents)]
    nearest_first = [found for found in dict.fromkeys(reversed(ids)) if found]
    return tuple(reversed(nearest_first[:MOST_REFERENCES]))


EARLIEST = datetime(1985, 1, 1, tzinfo=UTC)  # a clock that was never set says 1970 or 1980
CLOCK_SLACK = timedelta(days=1)  # an mbox gives the arrival in an unnamed time zone
LONGEST_DELAY = timedelta(days=180)  # in a moderator's queue


def moment(value: str) -> datetime | None:
    """A time in UTC, or None if it is unreadable or no mail can have been sent then."""
    try:
        time = parsedate_to_datetime(value[:200])
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return time if EARLIEST < time < datetime.now(UTC) + CLOCK_SLACK else None


def date(claimed: str, arrivals: Iterable[str] = ()) -> datetime | None:
    """The Date header, unless it is missing or the first readable arrival time belies it."""
    sent, arrived = moment(claimed), next(filter(None, map(moment, arrivals)), None)
    if sent and arrived and not -CLOCK_SLACK <= arrived - sent <= LONGEST_DELAY:
        return arrived
    return sent or arrived
