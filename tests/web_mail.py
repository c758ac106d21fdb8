"""A small, invented mailing list for the tests of the page and the API."""

import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from kb.identity import post_id
from kb.records import Message
from kb.writer import writing
from search.engine import open_engine
from search.index import refresh
from search.searcher import Searcher
from web.app import create_app

START = datetime(2015, 3, 2, 9, tzinfo=UTC)
FAULT = "ERROR: frobnicator refused widget lease on {host} for {who}: quota ledger is corrupt"
THEIRS = "03/02/15 09:00:01 " + FAULT.format(host="n1.example.org", who="ada@secret.example.org")
PASTE = "11/30/24 17:15:28 " + FAULT.format(host="n9.example.net", who="eve@secret.example.org")
SCRIPT = "<script>alert(1)</script>"


def mail(name, subject, text, *, to=None, author="Ada Example", hours=0, **fields):
    fields.setdefault("list_name", "pool-users")
    return Message(
        message_id=f"{name}@secret.example.org",
        subject=subject,
        author=author,
        address=f"{author.split()[0].lower()}@secret.example.org",
        date=START + timedelta(hours=hours),
        references=(f"{to}@secret.example.org",) if to else (),
        text=text,
        **fields,
    )


SUBJECT = "Frobnicator refuses leases of ada@secret.example.org"
QUESTION = mail(
    "q",
    SUBJECT,
    f"My frobnicator will not start, and its log says:\n\n{THEIRS}\n\nWhat can I do?\n\n"
    "-- \nAda Example, ada@secret.example.org\n",
    url="https://lists.example.org/2015-March/msg00001.shtml",
)
ANSWER = mail(
    "a",
    f"Re: {SUBJECT}",
    "> My frobnicator will not start, and its log says:\n\n"
    "You need to rebuild the ledger, or ask bob@secret.example.org to. Set this and restart:\n\n"
    "REBUILD_QUOTA_LEDGER = True\n\nSee https://docs.example.org/ledger?a=1&b=2.\n",
    to="q",
    author="bob@secret.example.org",
    hours=1,
    url="https://lists.example.org/find?id=a%40secret.example.org",
)
THANKS = mail("t", f"Re: {SUBJECT}", "Thanks, that fixed it!\n", to="a", hours=2)
AGAIN = mail(
    "again",
    "Widget lease trouble",
    f"Since the upgrade every node logs this:\n\n{THEIRS}\n",
    author="Cy Example",
    hours=24 * 700,
    list_name="help-desk",
)
HOSTILE = mail(
    "h",
    f"Sprocket {SCRIPT}",
    f'A sprocket {SCRIPT} javascript:alert(2) http://example.org/"onclick="alert(3)\n\n'
    f"{'long' * 200}\n",
    author=f"Mallory {SCRIPT}",
    hours=48,
    url="javascript:alert(4)",
)
GEARS = [
    mail(f"g{n}", f"Gear number {n}", f"How many teeth has gear {n}?\n", hours=24 * (40 + n))
    for n in range(25)
]
ARCHIVE = [QUESTION, ANSWER, THANKS, AGAIN, HOSTILE, *GEARS]
THREAD = post_id(QUESTION)


def add(db, messages):
    with writing(db) as writer:
        writer.add(messages)
    refresh(db, open_engine(db))


def app_over(db, messages=(), notes=None):
    if messages:
        add(db, messages)
    return create_app(Searcher(open_engine(db, None), notes))


@contextmanager
def serving(db, *options):
    """Runs `condor-kb serve` on a free loopback port, and gives its URL."""
    command = Path(sys.executable).with_name("condor-kb")
    call = [command, "serve", "--db", db, "--port", "0", *options]
    with subprocess.Popen(call, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
