"""Time `condor-kb ingest`: a first run, the same archive again, and one more month.

    uv run python -m bench.ingest FOLDER

FOLDER holds an archive with one file a month. Memory is read from /proc, so this needs Linux.
"""

import resource
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from bench import COMMAND

SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak: int  # bytes resident in the command and its workers together


def children_of(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def resident(pid: int) -> int:
    """Pages that processes share count once for each, so this errs on the high side."""
    with suppress(OSError):  # it has just ended
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return pages * resource.getpagesize() + sum(map(resident, children_of(pid)))
    return 0


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ingest(db: Path, folder: Path) -> Cost:
    command = [COMMAND, "ingest", "--db", db, folder]
    wall, cpu, sizes, ended = time.perf_counter(), cpu_of_children(), [0], threading.Event()
    process = subprocess.Popen(list(map(str, command)), stdout=sys.stderr)

    def sample() -> None:
        while not ended.wait(SAMPLE_SECONDS):
            sizes.append(resident(process.pid))

    threading.Thread(target=sample, daemon=True).start()
    status = process.wait()
    ended.set()
    if status:
        raise click.ClickException(f"ingest ended with status {status}")
    return Cost(time.perf_counter() - wall, cpu_of_children() - cpu, max(sizes))


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    files = sorted(filter(Path.is_file, folder.iterdir()), key=lambda path: path.stat().st_size)
    if len(files) < 2:
        raise click.UsageError("the folder needs at least two months")
    month = files[len(files) // 2]
    with TemporaryDirectory() as scratch:
        db, archive = Path(scratch, "kb"), Path(scratch, "archive")
        shutil.copytree(folder, archive)
        (archive / month.name).unlink()
        costs = {"first run": ingest(db, archive), "unchanged": ingest(db, archive)}
        shutil.copy(month, archive)
        costs["one more month"] = ingest(db, archive)
    click.echo(f"The month held back is the one of median size, {month.name}.")
    click.echo(f"{'':16}{'wall s':>8}{'of first':>10}{'CPU s':>8}{'peak MB':>9}")
    for name, cost in costs.items():
        share = cost.wall / costs["first run"].wall
        click.echo(f"{name:16}{cost.wall:8.2f}{share:10.1%}{cost.cpu:8.2f}{cost.peak >> 20:9}")


if __name__ == "__main__":
    main()
