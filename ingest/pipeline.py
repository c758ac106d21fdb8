"""From files to the store: workers parse, and one writer stores."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from ingest import formats, lists, privacy, survey
from ingest.formats import Format
from ingest.mbox import Entry
from ingest.mime import Unreadable
from ingest.privacy import Choice
from ingest.sources import Source
from ingest.survey import Job
from kb.records import Message
from kb.store import Failure
from kb.workers import in_parallel
from kb.writer import Writer

BATCH_BYTES = 2**21
COMMIT_SECONDS = 10  # in a store of a million messages, each commit takes half a second
WHOLE_FILE = ""  # as a position
UNKNOWN = "unknown format: not mail, an archive's message page or a copied post"


@dataclass
class Report:
    new: int = 0
    known: int = 0  # held already, or removed for good
    left_out: int = 0  # not the list's mail
    unchanged: int = 0  # passed over, because their file was read before
    skipped: list[str] = field(default_factory=list)  # a folder's files of unknown format
    failures: list[Failure] = field(default_factory=list)


class Item(NamedTuple):
    """One message for a worker or, without an entry, the end of a file."""

    job: int
    path: str
    kind: Format
    choice: Choice
    entry: Entry | None
    trouble: str = ""


class Outcome(NamedTuple):
    job: int
    line: int | None  # None at the end of a file
    message: Message | None = None  # None without trouble: left out
    trouble: str = ""


def ingest(
    writer: Writer,
    sources: Sequence[Source],
    list_name: str = "",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Store what is new. A file counts as read only in the commit that holds its last message."""
    jobs = survey.plan(writer, sources, lists.identify(list_name))
    report = Report(unchanged=sum(job.done for job in jobs))
    done, total = 0, sum(job.contents.count - job.done for job in jobs)
    troubles: dict[str, str] = {}
    last_commit = time.monotonic()
    for outcomes in in_parallel(parse_batch, batches(items(jobs))):
        messages = [outcome.message for outcome in outcomes if outcome.message]
        new = writer.add(messages)
        report.new += new
        report.known += len(messages) - new
        for number, line, message, trouble in outcomes:
            if trouble:
                troubles[f"line {line}" if line else WHOLE_FILE] = trouble
            if line is None:
                finish(writer, jobs[number], troubles)
                troubles = {}
            else:
                done += 1
                report.left_out += not (message or trouble)
        if time.monotonic() - last_commit > COMMIT_SECONDS:
            writer.commit()
            last_commit = time.monotonic()
        progress(done, total)
    names = {job.file.name for job in jobs}
    report.failures = [failure for failure in writer.failures() if failure.source in names]
    note_unknown(report, sources, {job.file.name: job for job in jobs})
    return report


def items(jobs: list[Job]) -> Iterator[Item]:
    for number, job in enumerate(jobs):
        if not job.changed:
            continue
        kind, choice, trouble = job.contents.kind, job.contents.choice, job.trouble
        try:
            for count, entry in enumerate(formats.entries(job.file.path, kind)):
                # Mail that has arrived since the survey has not been judged, so it must wait.
                if job.done <= count < job.contents.count:
                    yield Item(number, job.file.name, kind, choice, entry)
        except (OSError, Unreadable) as error:
            trouble = survey.reason(error)
        yield Item(number, job.file.name, kind, choice, None, trouble)


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.entry.raw) if item.entry else 0
        if size >= BATCH_BYTES:
            yield batch
            # A huge message takes the places of several batches, so that fewer are in memory.
            yield from ([] for _ in range(size // BATCH_BYTES - 1))
            batch, size = [], 0
    if batch:
        yield batch


def parse_batch(batch: list[Item]) -> list[Outcome]:
    return [parse_item(*item) for item in batch]


def parse_item(
    job: int, path: str, kind: Format, choice: Choice, entry: Entry | None, trouble: str
) -> Outcome:
    if entry is None:
        return Outcome(job, None, trouble=trouble)
    try:
        fields = formats.fields(kind, entry)
        if fields and not choice.admits(privacy.marks(fields, path, choice.only)):
            return Outcome(job, entry.line)
        return Outcome(job, entry.line, replace(formats.parse(kind, entry), list_name=choice.name))
    except Exception as error:  # whatever one mail does to a parser, the rest must be read
        return Outcome(job, entry.line, trouble=str(error) or type(error).__name__)


def finish(writer: Writer, job: Job, troubles: dict[str, str]) -> None:
    if job.done:  # what failed in the part that was passed over still stands
        earlier = writer.failures(job.file.name)
        troubles = {place: why for _, place, why in earlier if place != WHOLE_FILE} | troubles
    writer.set_failures(job.file.name, troubles)
    if WHOLE_FILE not in troubles:
        survey.remember(writer, job)


def note_unknown(report: Report, sources: Sequence[Source], jobs: dict[str, Job]) -> None:
    """What the user named must hold mail; a folder may hold other things beside it."""
    for source in sources:
        readable = [jobs[file.name] for file in source.files if not jobs[file.name].trouble]
        kinds = {job.contents.kind for job in readable}
        if kinds & formats.WITH_MESSAGES:
            report.skipped += [job.file.name for job in readable if job.contents.kind == "unknown"]
        elif source.is_folder:
            report.failures.append(Failure(source.name, WHOLE_FILE, "no mail in this folder"))
        elif kinds:
            why = "it is empty" if kinds == {"empty"} else UNKNOWN
            report.failures.append(Failure(source.name, WHOLE_FILE, why))
