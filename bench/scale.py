"""Compare what N messages cost with what a tenth of them cost.

    uv run python -m bench.scale FOLDER... [--messages N]

Each FOLDER holds one list's mbox files, of which both archives are varied copies. A million
messages need about 10 GB of disk. Memory is read from /proc, so this needs Linux.

Memory is the peak over all of a command's processes together. Their own memory leaves out the pages
of mapped files, such as the index, which the kernel shares between processes and can drop at will.
"""

import json
import math
import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import click

from bench import COMMAND
from bench.copies import Copier, real_mail
from bench.ingest import SAMPLE_SECONDS, Cost, children_of, cpu_of_children, ingest, resident
from kb.records import Message
from kb.threads import is_reply

GROWTH = 10
HELD_OUT = 1000  # messages, whose questions are the searches
QUESTIONS = 200
MONTHS = 10  # added one by one in each way, enough for the index to merge
STARTS = 5

Row = tuple[str, float]


def own_memory(pid: int) -> int:
    """Bytes that the processes below this one hold, without the pages of mapped files."""
    with suppress(OSError):  # one has just ended
        children = children_of(pid)
        sizes = [Path(f"/proc/{child}/statm").read_text().split() for child in children]
        pages = sum(int(held) - int(mapped) for _, held, mapped, *_ in sizes)
        return pages * resource.getpagesize() + sum(map(own_memory, children))
    return 0


def sampled(run: Callable[..., Cost], *arguments: object) -> tuple[Cost, int]:
    """A command's cost, and the peak of its own memory."""
    with ThreadPoolExecutor(1) as pool:
        running, peak = pool.submit(run, *arguments), 0
        while wait([running], SAMPLE_SECONDS).not_done:
            peak = max(peak, own_memory(os.getpid()))
    return running.result(), peak


def search(db: Path, requests: list[dict[str, str]], *options: str) -> Cost:
    batch = db.with_name("batch.jsonl")
    batch.write_text("\n".join(map(json.dumps, requests)))
    command = [COMMAND, "search", "--db", str(db), "--batch", str(batch), *options]
    wall, cpu = time.perf_counter(), cpu_of_children()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        peak = max((resident(process.pid) for _ in process.stdout or ()), default=0)
    if process.returncode:
        raise click.ClickException(f"search ended with status {process.returncode}")
    return Cost(time.perf_counter() - wall, cpu_of_children() - cpu, peak)


def evict(db: Path) -> None:
    """Drop the knowledge base from the kernel's cache, as after a reboot."""
    for path in filter(Path.is_file, db.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def searching(db: Path, questions: list[Message], list_name: str) -> Iterator[Row]:
    pastes = [{"text": f"{question.subject}\n\n{question.text}"} for question in questions]
    starts = [search(db, pastes[:1]) for _ in range(STARTS)]
    start, start_cpu = median(c.wall for c in starts), median(c.cpu for c in starts)
    yield "one search, new process, s", start
    for name, options in {
        "search": (),
        "search with --before": ("--before", "2018-01-01"),
        "search with --list": ("--list", list_name),
    }.items():
        cost, own = sampled(search, db, pastes, *options)
        yield f"{name}, mean ms", 1000 * (cost.wall - start) / (len(pastes) - 1)
        yield "  CPU ms", 1000 * (cost.cpu - start_cpu) / (len(pastes) - 1)
        if not options:
            yield "  own memory, MB", own >> 20
            yield "  with mapped pages, MB", cost.peak >> 20
    evict(db)
    yield "one search, nothing cached, s", search(db, pastes[:1]).wall


def adding(name: str, costs: list[Cost]) -> Iterator[Row]:
    yield f"{name}, mean s", mean(cost.wall for cost in costs)
    yield "  CPU s", mean(cost.cpu for cost in costs)
    yield "  slowest, s", max(cost.wall for cost in costs)
    yield "  memory with mapped pages, MB", max(cost.peak for cost in costs) >> 20


def measure(copier: Copier, copies: int, questions: list[Message], folder: Path) -> Iterator[Row]:
    db, archive, later = folder / "kb", folder / "archive", folder / "later"
    for copy in range(copies):
        copier.write(copy, archive)
    growing = min(archive.iterdir())
    months = sorted(growing.iterdir())[-2 * MONTHS :]
    later.mkdir()
    for month in months:
        month.rename(later / month.name)
    os.sync()

    first, own = sampled(ingest, db, archive)
    yield "ingest, s", first.wall
    yield "  CPU s", first.cpu
    yield "  own memory, MB", own >> 20
    yield "  with mapped pages, MB", first.peak >> 20
    yield "  on disk, MB", sum(path.stat().st_size for path in db.rglob("*")) >> 20
    alone, whole = list[Cost](), list[Cost]()
    for number, month in enumerate(months):
        (later / month.name).rename(month)
        costs, named = (whole, archive) if number % 2 else (alone, month)
        costs.append(ingest(db, named))
    yield from adding("add a month", alone)
    yield from adding("add a month, naming the whole archive", whole)
    yield from searching(db, questions, growing.name)


@click.command(help=__doc__)
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(True, file_okay=False, path_type=Path)
)
@click.option("--messages", default=1_000_000, type=click.IntRange(10_000), metavar="N")
@click.option("--keep", type=click.Path(path_type=Path), help="Build in this new folder, to stay.")
def main(folders: tuple[Path, ...], messages: int, keep: Path | None) -> None:
    if keep and keep.exists():
        raise click.UsageError(f"{keep} exists already")
    mail = real_mail(folders)
    if len(mail) < 2 * HELD_OUT:
        raise click.UsageError(f"the folders need at least {2 * HELD_OUT:,} messages")
    questions = [message for message in mail[:HELD_OUT] if not is_reply(message)][:QUESTIONS]
    copies = math.ceil(messages / GROWTH / (len(mail) - HELD_OUT))
    sample = messages // GROWTH // copies
    copier = Copier(mail[-sample:])
    columns: list[list[Row]] = []
    with nullcontext(keep) if keep else TemporaryDirectory() as scratch:
        for count in (copies, GROWTH * copies):
            columns.append([])
            for row in measure(copier, count, questions, Path(scratch, str(count * sample))):
                click.echo(f"{row[0]}: {row[1]:.2f}", err=True)
                columns[-1].append(row)
    click.echo(f"{'messages':46}{copies * sample:10,}{GROWTH * copies * sample:11,}{'ratio':>7}")
    for (name, small), (_, large) in zip(*columns, strict=True):
        click.echo(f"{name:46}{small:10.2f}{large:11.2f}{large / small:7.2f}")


if __name__ == "__main__":
    main()
