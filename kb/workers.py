"""Spreading a stream of work over the machine's cores."""

import gc
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from kb.errors import KbError

Task = TypeVar("Task")
Result = TypeVar("Result")

MOST_WORKERS = 4  # one process stores the results, and cannot keep up with more
FEW_TASKS = 4  # not worth starting processes for


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Like `map`, in order, with few tasks in flight so that memory stays flat."""
    tasks = iter(tasks)
    first = list(islice(tasks, FEW_TASKS + 1))
    if len(first) <= FEW_TASKS:
        yield from map(work, first)
        return

    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    count = min(cores or 1, MOST_WORKERS)
    # A forked worker would inherit the writer's lock, and keep it if the writer were killed.
    pool = ProcessPoolExecutor(count, get_context("spawn"), initializer=_follow_parent)
    try:
        running: deque[Future[Result]] = deque()
        for task in chain(first, tasks):
            running.append(pool.submit(work, task))
            if len(running) > 3 * count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenExecutor as error:
        raise KbError("a worker process was killed, perhaps for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl+C to the parent, and end when it does, however it ends."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(100_000)  # workers make many small objects, and few cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()
