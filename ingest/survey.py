"""A first look at the sources: what is new in them, and whether they may be published."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ingest import formats, privacy
from ingest.formats import Format
from ingest.mime import Unreadable
from ingest.privacy import Choice, Marks, Tally
from ingest.sources import File, Source
from kb.writer import Writer


class Contents(Struct, frozen=True, array_like=True):
    """What a file held. It is kept as the file's fingerprint, so the next run need not look."""

    wanted: str  # the list that was asked for, on which the tally depends
    stamp: tuple[int, int] | None = None  # size and modification time
    kind: Format = "unknown"
    count: int = 0
    checksum: int = 0
    tally: tuple[tuple[Marks, int], ...] = ()
    choice: Choice = Choice("")


class Job(Struct, frozen=True):
    file: File
    contents: Contents
    done: int = 0  # leading messages that an earlier run has read
    changed: bool = True
    trouble: str = ""  # why the file cannot be opened


def plan(writer: Writer, sources: Iterable[Source], wanted: str) -> list[Job]:
    """Raises for a private source, before anything from any source is stored."""
    groups, loose = [], []
    for source in sources:
        jobs = [look(file, recall(writer, file, wanted)) for file in source.files]
        if source.is_folder or jobs[0].contents.kind == "mbox":
            groups.append((source.name, jobs))
        else:
            loose += jobs  # as from *.eml, which must be judged like the folder that holds them
    if loose:
        others = f" with {len(loose) - 1:,} more" if loose[1:] else ""
        groups.append((loose[0].file.name + others, loose))
    return [job for name, jobs in groups for job in decide(name, jobs, wanted)]


def recall(writer: Writer, file: File, wanted: str) -> Contents:
    with suppress(msgspec.DecodeError):  # never read, or by another version: read it again
        before = msgspec.json.decode(writer.fingerprint(file.name) or "", type=Contents)
        if before.wanted == wanted:
            return before
    return Contents(wanted)


def remember(writer: Writer, job: Job) -> None:
    if job.file.lasting:
        tally: Tally = Counter()
        for mail, count in job.contents.tally:
            tally[job.contents.choice.discreet(mail)] += count
        contents = replace(job.contents, tally=tuple(tally.items()))
        writer.mark_read(job.file.name, msgspec.json.encode(contents).decode())


def look(file: File, before: Contents) -> Job:
    try:
        status = file.path.stat()
        stamp = status.st_size, status.st_mtime_ns
        if stamp == before.stamp:
            return Job(file, before, before.count, changed=False)
        fresh = Contents(before.wanted, stamp, formats.detect(file.path))
        if grown := scan(file, replace(before, stamp=stamp, kind=fresh.kind)):
            return Job(file, grown, before.count)
        return Job(file, scan(file, fresh) or fresh)
    except (OSError, Unreadable) as error:
        return Job(file, Contents(before.wanted), trouble=reason(error))


def reason(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def scan(file: File, known: Contents) -> Contents | None:
    """Add the messages that follow the known ones. None if those have changed."""
    entries = formats.entries(file.path, known.kind)
    tally, checksum = Counter(dict(known.tally)), 0
    with suppress(Unreadable):  # reading meets the same damage, and reports it
        for entry in islice(entries, known.count):
            checksum = zlib.crc32(entry.raw.rstrip(), checksum)
    if checksum != known.checksum:
        return None
    with suppress(Unreadable):
        for entry in entries:
            checksum = zlib.crc32(entry.raw.rstrip(), checksum)
            fields = formats.fields(known.kind, entry)
            tally[privacy.marks(fields, file.name, known.wanted)] += 1
    return replace(known, count=tally.total(), checksum=checksum, tally=tuple(tally.items()))


def decide(name: str, jobs: list[Job], wanted: str) -> Iterator[Job]:
    """Files that were read before count too, or a day's private mail would pass for an archive."""
    tally: Tally = Counter()
    for job in jobs:
        tally.update(dict(job.contents.tally))
    common = privacy.choose(name, tally, wanted)
    for job in jobs:
        choice = common
        if not wanted and not common.only and job.contents.count > 1:
            # One folder may hold the archives of several lists.
            choice = Choice(privacy.common_tag(Counter(dict(job.contents.tally))) or common.name)
        if choice == job.contents.choice:
            yield job
        else:
            yield Job(job.file, replace(job.contents, choice=choice), trouble=job.trouble)
