"""The commands that write, as processes: what they print, and what survives their death."""

import json
import resource
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner
from mailboxes import box, held, mail, save, shape

from cli.main import main
from kb.records import Message
from kb.store import FILE
from kb.writer import writing

LOG = "ERROR: Failed to open the frobnicator: Permission denied (errno 13)"
ARCHIVE = box(
    mail("a", LOG, Subject="[maps] Held"),
    *(mail(n, f"Try {n}. " * 300, Subject=f"Re: [maps] Topic {n % 7}") for n in range(40)),
)
# Small batches, each committed, and a kill on reaching a function for the Nth time.
DYING = """
import os, pkgutil, sys
from cli.main import main
from ingest import pipeline
from kb import workers

pipeline.BATCH_BYTES, pipeline.COMMIT_SECONDS, workers.FEW_TASKS = 20000, 0, 99
owner, name, calls = pkgutil.resolve_name(sys.argv[1]), sys.argv[2], iter(range(int(sys.argv[3])))
real = getattr(owner, name)

def dying(*args, **kwargs):
    if next(calls, None) is None:
        os.kill(os.getpid(), 9)
    return real(*args, **kwargs)

setattr(owner, name, dying)
main(sys.argv[4:])
"""
COMMAND = [sys.executable, "-c", "from cli.main import main; main()"]


@pytest.fixture
def kb(tmp_path):
    return tmp_path / "kb"


@pytest.fixture
def archive(tmp_path):
    return save(tmp_path / "archive", ARCHIVE)


def run(kb, command, *args, stdin=None):
    call = [command, "--db", str(kb), *map(str, args)]
    return CliRunner().invoke(main, call, input=stdin, catch_exceptions=False)


def found(kb):
    return json.loads(run(kb, "search", "--json", "--only", "threads", LOG).stdout)["results"]


def assert_a_rerun_equals_a_clean_run(kb, archive):
    assert run(kb, "stats").exit_code == run(kb, "search", LOG).exit_code == 0
    clean = kb.with_name("clean")
    assert run(kb, "ingest", archive).exit_code == run(clean, "ingest", archive).exit_code == 0
    assert shape(kb) == shape(clean)
    assert found(kb) == found(clean)
    assert found(kb)[0]["message_ids"] == ["a@example.org"]


def test_standard_input_is_searchable_on_return(kb):
    assert run(kb, "ingest", "-", stdin=ARCHIVE).stdout == "41 new messages.\n"
    assert found(kb)[0]["message_ids"] == ["a@example.org"]
    assert run(kb, "ingest", "-", stdin=ARCHIVE).stdout == "0 new messages, 41 seen before.\n"


@pytest.mark.parametrize("content", [None, "just words", ""])
def test_bad_input_gets_one_line_and_exit_1(tmp_path, kb, content):
    path = tmp_path / "x" if content is None else save(tmp_path / "x", content)
    result = run(kb, "ingest", path)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert result.stderr.startswith(f"Error: {path}: ")


def test_a_files_name_cannot_drive_the_terminal(tmp_path, kb):
    assert "\\x1b[2J" in run(kb, "ingest", tmp_path / "\x1b[2J").stderr


def test_stats_shows_each_month_and_what_failed(tmp_path, kb):
    february = mail("b", Date="1 Feb 2015 10:00 +0000", Subject="Re: About a")
    path = save(tmp_path / "mbox", box(mail("a"), "\1\n") + f"From \n{february}")
    result = run(kb, "ingest", "--list", "maps", path)
    assert (result.exit_code, result.stdout) == (1, "2 new messages, 1 failed.\n")
    reason = "the message has no From, Subject or Message-ID header"
    assert result.stderr == f"Error: {path}, line 9: {reason}\n"
    assert json.loads(run(kb, "stats", "--json").stdout) == {
        "schema": 1,
        "messages": 2,
        "threads": 1,
        "months": [
            {"list": "maps", "month": "2015-01", "messages": 1, "threads": 1},
            {"list": "maps", "month": "2015-02", "messages": 1, "threads": 0},
        ],
        "failures": [{"source": str(path), "position": "line 9", "reason": reason}],
    }
    shown = " ".join(run(kb, "stats").stdout.split())
    assert "maps 2015-01 1 1 2015-02 1 0 In all 2 1 Could not be read: 1" in shown


@pytest.mark.parametrize("damage", [lambda path: None, lambda path: path.write_bytes(b"junk")])
def test_reindex_needs_only_the_store(kb, archive, damage):
    run(kb, "ingest", archive)
    before = found(kb)
    archive.unlink()
    for path in kb.rglob("*"):
        if path.is_file() and not path.name.startswith(FILE):
            damage(path)
    assert run(kb, "reindex").stdout == "Indexed 8 threads.\n"
    assert found(kb) == before


@pytest.mark.parametrize(
    "point",
    [
        "kb.writer migrate 0",
        "kb.writer:Writer rethread 2",
        "kb.writer:Writer mark_read 0",
        "cli.update refresh 0",
        "kb.derive derive 3",
        "search.rarity:Rarity to_bytes 0",
    ],
)
def test_nothing_is_lost_to_kill_9(kb, archive, point):
    call = [sys.executable, "-c", DYING, *point.split(), "ingest", "--db", kb, archive]
    assert subprocess.run(call).returncode == -signal.SIGKILL
    assert_a_rerun_equals_a_clean_run(kb, archive)


@pytest.mark.parametrize("room", [0, 40_000, 150_000])
def test_nothing_is_lost_to_a_full_disk(kb, archive, room):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    call = [*COMMAND, "ingest", "--db", kb, archive]
    result = subprocess.run(call, preexec_fn=fill, capture_output=True, text=True)
    assert (result.returncode, result.stderr[:7], result.stderr.count("\n")) == (1, "Error: ", 1)
    assert_a_rerun_equals_a_clean_run(kb, archive)


def test_while_one_writes_searches_work_and_a_second_writer_waits(tmp_path, kb, archive):
    run(kb, "ingest", archive)
    call = [*COMMAND, "ingest", "--db", kb, save(tmp_path / "more", mail("second"))]
    with writing(kb) as writer:
        writer.add([Message(message_id="first", subject="First", text="")])
        writer.commit()
        second = subprocess.Popen(call, stderr=subprocess.PIPE, text=True)
        assert second.stderr.readline().startswith("Waiting for another condor-kb")
        search = [*COMMAND, "search", "--db", kb, "--json", "--only", "threads", LOG]
        assert b"a@example.org" in subprocess.check_output(search, timeout=60)
    second.communicate(timeout=60)
    assert second.returncode == 0
    assert {"first", "second"} <= set(held(kb))
