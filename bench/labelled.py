"""Labelled questions, and the knowledge bases to ask them of.

The data folder holds NAME.tar.xz with NAME.threads.jsonl for each list, and pool.jsonl, which has
captures of faults that were provoked on real pools.
"""

import json
import subprocess
import tarfile
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bench import COMMAND
from kb import store
from search.engine import open_engine
from search.reply import Request
from search.searcher import Searcher

TICKETS = "htcondor-tickets"
SUBJECT = "Help"  # of each posted capture, so that it gives nothing away


class Case(NamedTuple):
    task: str  # lists, titanium or pastes
    group: str  # cases of one group are alike, so they must stay in one fold
    request: Request
    right: frozenset[str]  # Message-IDs in the threads that should be found
    own: str = ""  # the question's own Message-ID

    def is_answered_by(self, thread: Sequence[str]) -> bool:
        return self.own not in thread and not self.right.isdisjoint(thread)


def records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def unpacked(data: Path, name: str, work: Path) -> Path:
    folder = work / "mail" / name
    if not folder.exists():
        with tarfile.open(data / f"{name}.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return folder


def ingested(db: Path, *sources: Path) -> Searcher:
    subprocess.run([COMMAND, "ingest", "--db", db, *sources], check=True, capture_output=True)
    return Searcher(open_engine(db))


def linked_threads(data: Path, work: Path) -> Iterator[tuple[Searcher, list[Case]]]:
    """Questions that someone answered with a link to an earlier thread, or marked a duplicate."""
    for labels in sorted(data.glob("*.threads.jsonl")):
        name = labels.name.partition(".")[0]
        searcher = ingested(work / name, unpacked(data, name, work))
        cases = []
        with store.reading(work / name) as held:
            threads = dict(held.db.execute("SELECT message_id, thread FROM messages"))
            for label in records(labels):
                asked = label["question"]
                posts = held.posts(threads[asked])
                mail = next(post.message for post in posts if post.message.message_id == asked)
                lines = [line for line in mail.text.split("\n") if not line.startswith(">")]
                when = mail.date.isoformat() if mail.date else None
                request = Request("\n".join([mail.subject, *lines]), 10, "threads", when)
                task = name if name == "titanium" else "lists"
                right = frozenset(label["relevant"])
                cases.append(Case(task, min(right), request, right, asked))
        yield searcher, cases


def _reflowed(text: str) -> str:
    return "\n".join(textwrap.wrap(" ".join(text.split()), 76, break_long_words=False))


def _cut(text: str) -> str:
    rows = text.splitlines()
    return "\n".join(row[at : at + 80] for row in rows for at in range(0, len(row), 80))


def _quoted(text: str) -> str:
    return "".join(f"> {part}\n>\n" for row in text.splitlines() for part in textwrap.wrap(row, 72))


DAMAGE: list[Callable[[str], str]] = [str, _reflowed, _cut, _quoted]


def captures(
    data: Path, work: Path, poster: int, left_out: int | None = None
) -> tuple[Searcher, list[Case]]:
    """One user's captures are posted among the tickets, and the other's are pasted.

    With `left_out` (0 to 2), that third of the causes is never posted, so has no right answer.
    """
    pool = records(data / "pool.jsonl")
    causes = sorted({capture["cause"] for capture in pool} - {"healthy"})
    absent = [] if left_out is None else causes[left_out::3]
    posted = [c for c in pool if c["instance"] == poster and c["cause"] not in absent]
    name = f"pool-{poster}-{left_out}"
    mbox = work / "mail" / f"{name}.mbox"
    tickets = unpacked(data, TICKETS, work)
    mbox.write_text(
        "".join(
            f"From a@example.org Sun Jun  1 12:00:00 2014\nFrom: a@example.org\n"
            f"Subject: {SUBJECT}\n"
            f"Message-ID: <{c['id']}@example.org>\n\nI see this.\n\n{c['text']}\n\nWhy?\n\n"
            for c in posted
        )
    )
    cases = []
    for capture in pool:
        alike = {capture["cause"], *capture["ambiguous_with"]}
        right = frozenset(f"{c['id']}@example.org" for c in posted if c["cause"] in alike)
        if capture["instance"] != poster and capture["cause"] in causes and (right or absent):
            requests = (Request(damage(capture["text"]), 10, "threads") for damage in DAMAGE)
            cases += [Case("pastes", capture["cause"], request, right) for request in requests]
    return ingested(work / name, tickets, mbox), cases
