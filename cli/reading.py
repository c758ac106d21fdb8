"""A whole thread or field note."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from cli.layout import BLANK, INDENT, Screen
from cli.terminal import Row, Span
from corpus.notes import Note
from kb.export import Mail, Record
from kb.zones import split
from web.wording import counted, subject

QUOTED_LINES = 3  # a short quote is what the reply below it answers


def note(note: Note, screen: Screen) -> Iterator[Row]:
    yield from screen.wrap(note.title, "bold")
    owner = "this site" if note.local else "condor-kb"
    yield [Span(f"A field note of {owner}, not mail from the list", "faint")]
    sections = {
        "Cause": note.cause,
        "Fix": note.fix,
        "To confirm it": note.confirm,
        "Look-alikes": note.look_alikes,
    }
    for name, text in sections.items():
        if text:
            yield from (BLANK, [Span(name, "bold")], *screen.note_text(text))
    yield from (BLANK, [Span("How it shows", "bold")])
    for wording in note.messages:
        yield [Span(INDENT + ", ".join(filter(None, [wording.place, wording.era])) + ":", "faint")]
        yield from ([Span(2 * INDENT + line)] for line in wording.text.strip().split("\n"))
    if note.see_also:
        yield from (BLANK, [Span("See also", "bold")])
        yield from screen.wrap(", ".join(note.see_also), "code", INDENT)
    if note.manual:
        yield from (BLANK, [Span("Manual", "bold")], [Span(INDENT + note.manual)])


def thread(record: Record, screen: Screen, full: bool) -> Iterator[Row]:
    yield from screen.wrap(subject(record.subject), "bold")
    facts = [record.status.capitalize(), counted(len(record.messages), "message"), record.list_name]
    facts += [f"HTCondor {version}" for version in record.problem.versions[:1]]
    yield [Span(", ".join(filter(None, facts)), "faint")]
    numbered = list(enumerate(record.messages, 1))
    best = next((n for n, mail in numbered if mail.message_id in record.answers[:1]), None)
    if best:
        yield [Span(f"The likely answer is in message {best}.", "good")]
    for number, mail in numbered:
        sent = ", ".join(filter(None, [mail.author, (mail.date or "")[:10]]))
        mark = Span(" - the likely answer" * (number == best), "good")
        yield from (BLANK, [Span(f"[{number}] {sent}".rstrip(), "bold"), mark])
        if mail.url:
            yield [Span(mail.url, "faint")]
        yield BLANK
        # A first message's quotes are of mail that is not held, and may be the question itself.
        yield from tidy(body(mail, screen, quotes=full or number == 1, signature=full))


def tidy(rows: Iterable[Row]) -> list[Row]:
    """One blank row between paragraphs, and none around them."""
    return [row for filled, run in groupby(rows, bool) if filled for row in (BLANK, *run)][1:]


def body(mail: Mail, screen: Screen, quotes: bool, signature: bool) -> Iterator[Row]:
    for zone in split(mail.text.strip("\n")):
        lines = zone.text.strip("\n").count("\n") + 1
        if zone.kind == "quote" and not quotes and lines > QUOTED_LINES:
            yield [Span(f"{INDENT}[{lines} quoted lines; --full prints them]", "faint")]
        elif zone.kind != "signature" or signature:
            yield from screen.mail_text(zone.text, zone.kind)
