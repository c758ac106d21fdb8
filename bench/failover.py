"""Whether searches go on when one of two OpenSearch data nodes is killed under load.

uv run python -m bench.failover FOLDER_OF_MONTHS

Two voters cannot lose one and keep a majority, so a third node only votes. The node that is killed
holds the primary shard. It is the cluster manager too if it happens to have been elected.
"""

import json
import os
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click
from opensearchpy import OpenSearch, OpenSearchException

from bench.http import Client, outcome, questions, run, serving

NODE = Path(__file__).parent.parent / ".ci" / "opensearch"
ROLES = {"a": "data,cluster_manager", "b": "data,cluster_manager", "voter": "cluster_manager"}
TRANSPORT = 100  # above a node's HTTP port; see .ci/opensearch
CLIENTS = 4
START_UP = 180  # seconds


class Sample(NamedTuple):
    start: float
    end: float
    outcome: str


@contextmanager
def node(folder: Path, name: str, ports: dict[str, int]) -> Iterator[subprocess.Popen[bytes]]:
    seeds = ",".join(f"127.0.0.1:{port + TRANSPORT}" for port in ports.values())
    settings = [f"node.name={name}", f"node.roles={ROLES[name]}", f"discovery.seed_hosts={seeds}"]
    settings.append(f"cluster.initial_cluster_manager_nodes={','.join(ports)}")
    call = [str(NODE), str(folder / name), str(ports[name]), *settings]
    with subprocess.Popen(call, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until_green(admin: OpenSearch) -> None:
    deadline = time.monotonic() + START_UP
    while time.monotonic() < deadline:
        try:
            admin.cluster.health(wait_for_status="green", wait_for_nodes=len(ROLES))
            return
        except OpenSearchException:
            time.sleep(1)
    raise click.ClickException("The cluster did not form.")


def load(client: Client, texts: Sequence[str], until: float) -> Iterator[Sample]:
    for text in cycle(texts):
        if (start := time.monotonic()) > until:
            return
        result = outcome(Client.api, client, text)
        yield Sample(start, time.monotonic(), result)


def summary(samples: Sequence[Sample]) -> dict[str, object]:
    times = [1000 * (sample.end - sample.start) for sample in samples]
    outcomes = Counter(sample.outcome for sample in samples)
    return {"outcomes": outcomes, "median_ms": round(median(times)), "worst_ms": round(max(times))}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=20, show_default=True, help="Of load, on each side of the kill.")
@click.option("--port", default=19210, show_default=True, help="The first node's.")
def main(folder: Path, seconds: int, port: int) -> None:
    *early, late = sorted(folder.iterdir(), key=lambda file: -file.stat().st_size)
    ports = {name: port + n for n, name in enumerate(ROLES)}
    os.environ["CONDOR_KB_ENGINE"] = ",".join(f"http://127.0.0.1:{ports[name]}" for name in "ab")
    admin = OpenSearch(f"http://127.0.0.1:{ports['voter']}", timeout=60)
    subprocess.run([NODE, "install"], check=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        scratch.chmod(0o755)  # under root, the nodes run as another user
        nodes = {name: stack.enter_context(node(scratch, name, ports)) for name in ROLES}
        wait_until_green(admin)
        run("ingest", "--db", scratch / "db", *early)
        wait_until_green(admin)
        copies = {row["prirep"]: row["node"] for row in admin.cat.shards(format="json")}
        (manager,) = admin.cat.cluster_manager(format="json")
        texts = questions(scratch / "db", 100 * CLIENTS)

        client, _ = stack.enter_context(serving(scratch / "no-store"))
        before = client.threads()
        until = time.monotonic() + 2 * seconds
        with ThreadPoolExecutor(CLIENTS) as pool:
            loads = [load(client, texts[n::CLIENTS], until) for n in range(CLIENTS)]
            running = [pool.submit(list, each) for each in loads]
            time.sleep(seconds)
            killed = time.monotonic()
            nodes[copies["p"]].kill()
            samples: list[Sample] = [sample for each in running for sample in each.result()]
        run("ingest", "--db", scratch / "db", late)
        figures = {
            "primary_replica_manager": [copies["p"], copies["r"], manager["node"]],
            "before_the_kill": summary([sample for sample in samples if sample.end < killed]),
            "after_the_kill": summary([sample for sample in samples if sample.end >= killed]),
            "threads_before_and_after_an_ingest_on_one_node": [before, client.threads()],
        }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
