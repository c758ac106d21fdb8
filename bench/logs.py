"""Time `condor-kb search` on long logs that have one error in their middle.

    uv run python -m bench.logs DATA

The rest of each log is DATA's healthy captures with fresh numbers, so that its lines do not repeat.
An error counts as found if the reply lists its line as the most decisive.
"""

import json
import random
import re
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from bench.http import run
from bench.labelled import TICKETS, records, unpacked

SIZES = (10_000, 1_000_000, 10_000_000)  # bytes
FAULTS = 20
VARYING = re.compile(r"\d{4,}|(?<=:)\d\d\b")  # ids, ports, minutes and seconds


def routine(logs: list[str], size: int, chance: random.Random) -> str:
    def fresh(number: re.Match[str]) -> str:
        return "".join(chance.choices("12345", k=len(number[0])))

    text = ""
    while len(text) < size:
        text += VARYING.sub(fresh, chance.choice(logs)) + "\n"
    return text[:size].rpartition("\n")[0]


def search(db: Path, text: str) -> tuple[list[str], float]:
    log = db.with_name("log")
    log.write_text(text, "utf-8")
    start = time.perf_counter()
    reply = run("search", "--db", db, "--json", "--file", log)
    seconds = time.perf_counter() - start
    return [error["line"] for error in json.loads(reply)["errors"]], seconds


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    pool, chance = records(data / "pool.jsonl"), random.Random(0)
    logged = [capture for capture in pool if capture["view"].endswith("Log")]
    healthy = [capture["text"] for capture in logged if capture["cause"] == "healthy"]
    faults = {c["cause"]: c["key_line"] for c in logged if c["cause"] != "healthy"}
    lines = chance.sample(list(faults.values()), FAULTS)
    with TemporaryDirectory() as scratch:
        db = Path(scratch, "kb")
        run("ingest", "--db", db, unpacked(data, TICKETS, Path(scratch)))
        click.echo(f"{'bytes':>10}{'median s':>10}{'slowest s':>11}{'found':>7}")
        for size in SIZES:
            before, after = (routine(healthy, size // 2, chance) for _ in range(2))
            done = [search(db, f"{before}\n{line}\n{after}") for line in lines]
            times = [seconds for _, seconds in done]
            found = sum(bool(e) and e[0] in line for line, (e, _) in zip(lines, done, strict=True))
            click.echo(f"{size:10}{median(times):10.2f}{max(times):11.2f}{found:4}/{FAULTS}")


if __name__ == "__main__":
    main()
