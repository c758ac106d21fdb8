"""What HTTP adds to a search, and whether the server holds up during an ingest.

uv run python -m bench.http FOLDER_OF_MONTHS
"""

import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import click
import urllib3

from bench import COMMAND

CLIENTS = 16
ROUNDS = 3  # the quickest of each is kept, since noise only ever adds time
HELD_BACK = 3  # one file in this many is left for the ingest under load

Ask = Callable[["Client", str], urllib3.BaseHTTPResponse]


def run(*args: object) -> str:
    return subprocess.check_output([COMMAND, *map(str, args)], encoding="utf-8")


def questions(db: Path, count: int) -> list[str]:
    records = map(json.loads, run("export", "--db", db).rstrip("\n").split("\n"))
    texts = [text for record in records if (text := record["messages"][0]["text"]).strip()]
    return random.Random(0).choices(texts, k=count)


class Client:
    def __init__(self, url: str) -> None:
        self.url = url
        self.pool = urllib3.PoolManager(maxsize=CLIENTS, retries=False, timeout=120)

    def api(self, text: str) -> urllib3.BaseHTTPResponse:
        return self.pool.request("POST", f"{self.url}api/search", json={"text": text})

    def page(self, text: str) -> urllib3.BaseHTTPResponse:
        return self.pool.request("POST", self.url, fields={"text": text})

    def threads(self) -> int:
        return int(self.pool.request("GET", f"{self.url}healthz").json()["threads"])


@contextmanager
def serving(db: Path) -> Iterator[tuple[Client, int]]:
    call = [COMMAND, "serve", "--db", str(db), "--port", "0"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield Client(server.stdout.readline().split()[-1]), server.pid
        finally:
            server.terminate()


def batch_seconds(db: Path, texts: Sequence[str]) -> float:
    batch = db.with_name("batch.jsonl")
    batch.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    start = time.perf_counter()
    run("search", "--db", db, "--batch", batch)
    return time.perf_counter() - start


def batch_ms(db: Path, texts: Sequence[str]) -> float:
    return 1000 * (batch_seconds(db, texts) - batch_seconds(db, texts[:1])) / (len(texts) - 1)


def http_ms(db: Path, texts: Sequence[str], ask: Ask) -> float:
    """On a new server, whose caches are as cold as a batch's. Start-up is left out of both."""
    with serving(db) as (client, _):
        ask(client, texts[0])
        start = time.perf_counter()
        for text in texts[1:]:
            if (fault := outcome(ask, client, text)) != "200":
                raise click.ClickException(f"A search failed: {fault}")
        return 1000 * (time.perf_counter() - start) / (len(texts) - 1)


def outcome(ask: Ask, client: Client, text: str) -> str:
    try:
        return str(ask(client, text).status)
    except urllib3.exceptions.HTTPError as error:
        return type(error).__name__


def under_load(db: Path, files: Sequence[Path], texts: Sequence[str]) -> dict[str, object]:
    """The files are ingested a few at a time, so that the index changes often under the clients."""
    with serving(db) as (client, pid), ThreadPoolExecutor(CLIENTS) as clients:
        before = client.threads()
        start = time.perf_counter()
        asks = cycle((Client.api, Client.page))
        searches = [clients.submit(outcome, next(asks), client, text) for text in texts]
        for at in range(0, len(files), 5):
            run("ingest", "--db", db, *files[at : at + 5])
        during = sum(search.done() for search in searches)
        outcomes = Counter(search.result() for search in searches)
        return {
            "outcomes": outcomes,
            "searches_during_ingest": during,
            "seconds": round(time.perf_counter() - start, 1),
            "threads_before_and_after": [before, client.threads()],
            "server_peak_mb": peak_mb(pid),
        }


def peak_mb(pid: int) -> int:
    """Peak resident memory, the index's mapped pages included. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--timed", default=500, show_default=True, help="Searches to time, one by one.")
@click.option("--load", default=5000, show_default=True, help="Searches during the ingest.")
def main(folder: Path, timed: int, load: int) -> None:
    files = sorted(folder.iterdir())
    late = files[::HELD_BACK]
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "db")
        run("ingest", "--db", db, *(file for file in files if file not in late))
        texts = questions(db, max(timed, load))
        loaded = under_load(db, late, texts[:load])
        sample = texts[:timed]
        rounds = [
            (
                batch_ms(db, sample),
                http_ms(db, sample, Client.api),
                http_ms(db, sample, Client.page),
            )
            for _ in range(ROUNDS)
        ]
    batch, api, page = map(min, zip(*rounds, strict=True))
    times = {"batch_ms": batch, "api_ms": api, "page_ms": page}
    times |= {"api_ratio": api / batch, "page_ratio": page / batch}
    print(json.dumps({name: round(value, 2) for name, value in times.items()} | loaded, indent=2))


if __name__ == "__main__":
    main()
