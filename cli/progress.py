"""Progress on stderr: a bar with the time left on a terminal, and plain lines under cron."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

import click

LINE_SECONDS = 10

Report = Callable[[int, int], None]


def progress(label: str) -> AbstractContextManager[Report]:
    """Gives a function to call with how much is done and how much there is in all."""
    return _bar(label) if sys.stderr.isatty() else lines(label)


@contextmanager
def _bar(label: str) -> Iterator[Report]:
    from rich import progress as bars  # slow to import, and needless under cron
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def lines(label: str) -> Iterator[Report]:
    """Silent for quick work, and quick to start, so it also suits work that is seldom needed."""
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= LINE_SECONDS:
            click.echo(f"{label}: {done:,} of {total:,}", err=True)
            last = time.monotonic()

    yield report
