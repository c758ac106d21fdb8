"""From a web archive to the store, a month at a time, fetching only what is not yet held."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace

from ingest import formats, layout, lists, mbox, mhonarc, mime, privacy
from ingest.client import Client, Missing, PageError, Unreachable, Withheld, resolve
from ingest.layout import Listing, Month
from kb import identity
from kb.errors import KbError, NotFound, Unavailable
from kb.records import Message
from kb.text import decode
from kb.writer import Writer

RECENT_MONTHS = 3  # a post held for moderation is filed under the month in which it was written
MOST_FAILURES_IN_A_ROW = 10
TAGS_KEPT = 3
TEXT_LIMIT = 256 * 2**20
FINISHED, OPEN = "finished", "open"


class Visit(Struct, frozen=True):
    """A month that may hold something new."""

    month: Month
    recent: bool  # it may still grow
    finished: bool  # its indexes need not be read again, so only its failures are left
    failures: dict[str, str]  # reasons from earlier runs, by address


@dataclass
class Report:
    new: int = 0
    known: int = 0  # held already, or removed for good
    failures: dict[str, str] = field(default_factory=dict)  # reasons, by address
    gone: int = 0  # message pages that an earlier run has reported missing, and still are
    failures_in_a_row: int = 0


def plan(
    writer: Writer, months: list[Month], only: Collection[str] = (), since: str = ""
) -> list[Visit]:
    """The months to look at, newest first. One that is asked for by name is always read."""
    names = [month.name for month in months]
    if (only or since) and not all(names):
        raise NotFound("this archive is not split into months, so leave out --month and --since")
    if absent := sorted(set(only) - set(names)):
        span = f"its months run from {names[-1]} to {names[0]}"
        raise NotFound(f"the archive does not list {', '.join(absent)}; {span}")
    # Mail with a false date opens a month in the future, which must not crowd out the real ones.
    begun = [name for name in names if name <= f"{datetime.now(UTC):%Y-%m}"]
    first_recent = min(begun[:RECENT_MONTHS], default="")
    failures: dict[str, dict[str, str]] = {month.url: {} for month in months}
    for source, page, reason in writer.failures():
        failures.get(source, {})[resolve(source, page)] = reason
    visits = (
        Visit(
            month,
            recent=month.name >= first_recent,
            finished=not only and writer.fingerprint(month.url) == FINISHED,
            failures=failures[month.url],
        )
        for month in months
        if month.name >= since and (month.name in only or not only)
    )
    return [visit for visit in visits if visit.failures or not visit.finished]


def look(client: Client, visit: Visit) -> Listing:
    """A month's pages. This needs no lock, which gives a waiting writer its turn."""
    if visit.finished:
        return Listing(sorted(visit.failures), {})
    return layout.listing(client, visit.month)


@dataclass
class Harvest:
    """One month's fetching. A page is committed with the note that it was read."""

    client: Client
    writer: Writer
    visit: Visit
    report: Report
    list_name: str
    failures: dict[str, str] = field(default_factory=dict)

    def run(self, listing: Listing) -> Iterator[int]:
        """Yields how many pages are done. Raises Unavailable if the whole site is failing."""
        month, earlier = self.visit.month, self.visit.failures
        self.failures = {page: earlier[page] for page in listing.pages if page in earlier}
        self.writer.mark_read(month.url, OPEN)
        for index, error in listing.failures.items():
            self.fail(index, error)
        if month.text:
            yield from self.take_text_first(listing.pages)
        else:
            for done, page in enumerate(listing.pages):
                if not self.writer.fingerprint(page):
                    yield done
                    self.take_page(page)
        # Which pages a text lacks is worked out from the index, so that must be read again.
        unsettled = self.failures if month.text else listing.failures
        if not (self.visit.recent or unsettled):
            self.writer.mark_read(month.url, FINISHED)
        self.commit()

    def take_text_first(self, pages: list[str]) -> Iterator[int]:
        """Pipermail gzips a month's text once a night, so it may lack the latest messages."""
        text, state = self.visit.month.text, identity.digest(*pages)
        if self.visit.recent and pages and self.writer.fingerprint(text) == state:
            return
        self.failures = {url: why for url, why in self.failures.items() if url not in pages}
        messages = self.fullest_text(len(pages))
        self.store(messages)
        self.commit()
        found, in_text = len(messages), set(map(identity.post_id, messages))
        for page in reversed(pages):
            if found >= len(pages):
                break
            yield found
            found += (self.writer.fingerprint(page) or self.take_page(page)) not in in_text
        if not self.failures:
            self.writer.mark_read(text, state)

    def fullest_text(self, pages: int) -> list[Message]:
        """The plain file is kept current. A text's faults cost nothing if there are pages."""
        month = self.visit.month
        best: list[Message] = []
        for url in dict.fromkeys((month.text, month.text.removesuffix(".gz"))):
            messages = []
            for found in read_text(self.client, url):
                if isinstance(found, Message):
                    messages.append(replace(found, url=month.url))
                elif not pages:
                    self.fail(url, found)
            best = max(best, messages, key=len)
            if len(best) >= pages:
                break
        return best

    def take_page(self, url: str) -> str:
        """Store a page's message, and give its id; nothing if that failed."""
        try:
            message = read_message(self.client, url)
        except PageError as error:
            self.fail(url, error)
            return ""
        self.store([message])
        self.writer.mark_read(url, identity.post_id(message))
        self.failures.pop(url, None)
        self.commit()
        return identity.post_id(message)

    def store(self, messages: list[Message]) -> None:
        if not messages:
            return
        name = self.list_name or usual_tag(self.writer, self.client.root, messages)
        new = self.writer.add(replace(message, list_name=name) for message in messages)
        self.report.new += new
        self.report.known += len(messages) - new
        self.report.failures_in_a_row = 0

    def fail(self, url: str, error: KbError) -> None:
        """Only fresh failures can stop a run, so pages that never work cannot block the rest."""
        fresh = self.visit.failures.get(url) != str(error)
        self.failures[url] = str(error)
        self.commit()
        if isinstance(error, Missing) and not fresh and layout.is_message_page(url):
            self.report.gone += 1
            return
        self.report.failures[url] = str(error)
        self.report.failures_in_a_row += fresh and not isinstance(error, Withheld)
        if self.report.failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
            raise Unavailable(
                f"stopped, as {MOST_FAILURES_IN_A_ROW} pages in a row failed; the last: {error}"
            )

    def commit(self) -> None:
        month = self.visit.month.url
        reasons = {url.removeprefix(month): reason for url, reason in self.failures.items()}
        self.writer.set_failures(month, reasons)
        self.writer.commit()


TAKEN_DOWN = re.compile(rb"(?:message|post|mail)\b.{0,40}(?:removed|redacted|deleted)", re.I)
LONGEST_NOTICE = 1000  # bytes; a longer page may say so in passing


def read_message(client: Client, url: str) -> Message:
    """A page's message, followed by the logs that were attached to it, as a mail's would be."""
    reply = client.get(url)
    if not (message := formats.read_page(reply.data)):
        if len(reply.data) < LONGEST_NOTICE and TAKEN_DOWN.search(reply.data):
            raise Missing("the site has taken this message down")
        raise PageError(f"holds no message: {layout.NOT_AN_ARCHIVE}")
    text = message.text
    for link in mhonarc.attached_logs(decode(reply.data)):
        log = read_attachment(client, resolve(reply.url, link))
        if log and len(text) + len(log) < mime.MESSAGE_LIMIT:
            text = f"{text}\n\n{log}".lstrip("\n")
    if len(text) > mime.MESSAGE_LIMIT:
        raise Withheld(mime.TOO_LARGE)
    return replace(message, text=text, url=url)


def read_attachment(client: Client, url: str) -> str:
    """Its text, if it is text. Sites often withhold attachments, which must not cost the post."""
    try:
        reply = client.get(url)
    except Unreachable as error:
        raise Unreachable(f"its attachment {url}: {error}") from error
    except PageError:
        return ""
    if formats.HTML.match(reply.data.lstrip()):  # a login form, or a site's own "not found"
        return ""
    return mime.body_text({b"content-type": b"application/octet-stream"}, reply.data)


def read_text(client: Client, url: str) -> Iterator[Message | KbError]:
    """The messages in a month's text, and an error in place of what cannot be read."""
    size = 0
    try:
        for entry in mbox.entries(client.get(url).data):
            if (size := size + len(entry.raw)) > TEXT_LIMIT:
                raise PageError(f"unpacks to more than {TEXT_LIMIT >> 20} MB")
            try:
                yield mbox.parse(entry)
            except mime.Unreadable as error:
                yield PageError(f"line {entry.line}: {error}")
        if not size:
            raise PageError(f"holds no messages: {layout.NOT_AN_ARCHIVE}")
    except (PageError, mime.Unreadable) as error:
        yield error


def usual_tag(writer: Writer, archive: str, messages: list[Message]) -> str:
    """The list's name, from all of the archive's subjects so far: a day's few could mislead."""
    key = f"subject tags of {archive}"
    tags = Counter(json.loads(writer.fingerprint(key) or "{}"))
    tags.update(lists.from_subject(message.subject) for message in messages)
    writer.mark_read(key, json.dumps(dict(tags.most_common(TAGS_KEPT))))
    return privacy.common_tag(Counter({privacy.Marks(tag=tag): n for tag, n in tags.items()}))
