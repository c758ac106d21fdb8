"""A store made by each released format opens whole. Its files are never made again."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.main import main
from kb.migrations import MIGRATIONS

FIXTURES = Path(__file__).parent / "fixtures"
REMOVED, THREAD = "57xeuuvj7j7v", "kn2q4w3qdwmy"


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def kb(request, tmp_path):
    """Each was made by ingesting its mail.mbox, then removing the first message."""
    db = shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "kb")

    def run(command, *args):
        done = CliRunner().invoke(main, [command, "--db", str(db), *args], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    run.mail = str(db / "mail.mbox")
    return run


def test_its_messages_are_whole(kb):
    thread = json.loads(kb("export"))
    assert (thread["id"], thread["list"]) == (THREAD, "pool-users")
    assert [(m["message_id"], m["author"], m["date"]) for m in thread["messages"]] == [
        ("second@example.org", "Bob Example", "2015-01-05T11:00:00+00:00"),
        ("third@example.org", "Zoë Example", "2015-01-06T09:00:00+00:00"),
    ]
    assert thread["messages"][1]["text"] == "You should delete the journal and restart the daemon."


def test_it_is_searchable_and_its_old_links_work(kb):
    reply = json.loads(kb("search", "--json", "ERROR: ledger checksum differs from its journal"))
    assert reply["fix"] == THREAD
    assert json.loads(kb("show", "--json", REMOVED))["id"] == THREAD


def test_its_removed_message_stays_out(kb):
    before = kb("export")
    kb("ingest", kb.mail)
    assert kb("export") == before
