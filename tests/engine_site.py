"""A knowledge base of invented mail on either engine, for the engines' tests."""

import os
import secrets
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from cli.main import main
from kb.identity import post_id
from kb.records import Message
from kb.writer import writing
from search.engine import open_engine
from search.index import refresh
from search.reply import Request
from search.searcher import Searcher

CLUSTER = os.environ.get("CONDOR_KB_TEST_ENGINE")
FAULT = "ERROR: frobnicator refused widget lease on {}: quota ledger is corrupt"
PASTE = "11/30/24 17:15:28 " + FAULT.format("n9.example.net")


def mail(name, day, subject, text, *, to=(), author="Ada Example", list_name="pool-users"):
    return Message(
        message_id=f"{name}@example.org",
        subject=subject,
        author=author,
        address=f"{author.split()[0].lower()}@example.org",
        date=datetime.fromisoformat(day).replace(tzinfo=UTC) if day else None,
        references=tuple(f"{parent}@example.org" for parent in to),
        text=text,
        list_name=list_name,
    )


LEASE = mail(
    "lease",
    "2015-03-02",
    "Frobnicator refuses leases",
    "With HTCondor 8.8.5 my frobnicator will not start. What can I do?\n\n"
    f"03/02/15 09:00:01 {FAULT.format('n1.example.org')}\n",
)
FIX = mail(
    "fix",
    "2015-03-03",
    "Re: Frobnicator refuses leases",
    "You need to rebuild the zanzibar cache. Set this and restart:\n\nREBUILD_LEDGER = True\n",
    to=["lease"],
    author="Bob Sample",
)
THANKS = mail(
    "thanks", "2015-03-04", "Re: Frobnicator refuses leases", "Thanks, that fixed it!\n", to=["fix"]
)
AGAIN = mail(
    "again",
    "2019-07-01",
    "Widget trouble",
    "Since HTCondor 9.0.1 every node logs this:\n\n"
    f"07/01/19 10:00:00 {FAULT.format('n2.example.org')}\n",
    author="Cy Specimen",
    list_name="help-desk",
)
BLUE = mail("blue", "2016-01-05", "Sprocket colours", "Is the blue sprocket in the café faster?\n")
RED = mail("red", "2016-02-05", "Paint", "Why is my sprocket blue and not red?\n")
UNDATED = mail("undated", None, "Lost flywheel", "Who has seen a flywheel?\n")
GEARS = [
    mail(f"gear{n}", f"2020-05-{n + 1:02}", f"Gear {n}", "How many teeth has this gear?\n")
    for n in range(12)
]
ARCHIVE = [LEASE, FIX, THANKS, AGAIN, BLUE, RED, UNDATED, *GEARS]
THREADS = [LEASE, AGAIN, BLUE, RED, UNDATED, *GEARS]


def ids(*messages):
    return [post_id(message) for message in messages]


class Site:
    """An ingest host, and a searcher that on a cluster has no store, as on a web server."""

    def __init__(self, folder, url):
        self.db, self.url = folder / "db", url
        self.reader = folder / "absent" if url else self.db
        self.engine = open_engine(self.db, url)
        self.searcher = Searcher(open_engine(self.reader, url))

    def store(self, *messages):
        with writing(self.db) as writer:
            writer.add(messages)

    def add(self, *messages):
        self.store(*messages)
        refresh(self.db, self.engine)

    def rebuild(self, progress=lambda done, total: None):
        with writing(self.db) as writer:
            writer.start_lineage()
        refresh(self.db, self.engine, progress)

    def run(self, verb, *args, url=None):
        call = [verb, "--db", str(self.db), *map(str, args)]
        env = {"CONDOR_KB_ENGINE": url or self.url}
        return CliRunner().invoke(main, call, env=env, catch_exceptions=False)

    def search(self, text, **options):
        return self.searcher.search(Request(text, only="threads", **options)).results

    def keywords(self, query, **options):
        return [r.id for r in self.searcher.keywords(query, **{"limit": 100} | options).results]


@contextmanager
def site_on(engine, folder):
    """On a cluster it has an alias of its own, whose indexes are deleted afterwards."""
    if engine == "embedded":
        yield Site(folder, None)
        return
    if not CLUSTER:
        pytest.skip("set CONDOR_KB_TEST_ENGINE to an OpenSearch node's URL; see .ci/opensearch")
    alias = f"condor-kb-test-{secrets.token_hex(4)}"
    site = Site(folder, f"{CLUSTER.rstrip('/')}/{alias}")
    try:
        yield site
    finally:
        for index in indexes(site):
            site.engine.cluster.client.indices.delete(index=index)


def indexes(site):
    """Those in the cluster whose names begin with the site's alias."""
    return sorted(site.engine.cluster.client.indices.get(index=f"{site.engine.cluster.alias}*"))
