"""The command as a process: on a terminal, in a pipe, interrupted, and fed control characters."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import pytest
from mailboxes import box, mail, save

COMMAND = Path(sys.executable).with_name("condor-kb")
HELD = "Failed to open '/a/7.out' as standard output: No such file or directory (errno 2)"
CONTROLS = "\x1b]0;title\x07\x1b[2J\x08\x7f\x9b\u202e\u2066"
COLOUR = re.compile(r"\x1b\[(?:0|1|2|3\d)m")
FAULT = f"ERROR: zoë's frobnicator{CONTROLS} refused the widget lease: ledger is corrupt"


def piped(*args, **env):
    return subprocess.run([COMMAND, *args], input=b"", capture_output=True, env=os.environ | env)


def on_terminal(*args, **env):
    screen, device = pty.openpty()
    env = os.environ | {"TERM": "xterm"} | env
    with subprocess.Popen([COMMAND, *args], stdin=device, stdout=device, stderr=device, env=env):
        os.close(device)
        shown = b""
        with os.fdopen(screen, "rb", buffering=0) as stream, suppress(OSError):  # EIO at the end
            while chunk := stream.read(4096):
                shown += chunk
    return shown.decode().replace("\r\n", "\n")


def is_clean(text):
    return all(line.isprintable() for line in text.split("\n"))


@pytest.fixture(scope="module")
def unruly(tmp_path_factory):
    """A knowledge base with control characters throughout its one thread, and that thread's id."""
    folder = tmp_path_factory.mktemp("unruly")
    headers = {"Subject": f"Frobnicator{CONTROLS}", "From": f"Mal{CONTROLS} <mal@example.org>"}
    fix = f"You need to rebuild{CONTROLS} the ledger."
    answer = mail("a", fix, In_Reply_To="<q@example.org>", Subject=f"Re: {headers['Subject']}")
    file = save(folder / "mail", box(mail("q", FAULT, **headers), answer))
    assert piped("ingest", "--db", folder / "kb", file).returncode == 0
    return folder / "kb", json.loads(piped("export", "--db", folder / "kb").stdout)["id"]


def test_colour_is_for_a_terminal_that_wants_it():
    plain = piped("explain", "errno 2").stdout.decode()
    coloured = on_terminal("explain", "errno 2")
    assert coloured != plain == COLOUR.sub("", coloured)
    assert on_terminal("explain", "errno 2", NO_COLOR="1") == plain
    assert on_terminal("explain", "errno 2", TERM="dumb") == plain


def test_a_terminal_with_no_text_gets_a_hint():
    assert on_terminal("search").startswith("Error: Give the text as an argument, through a pipe")


def test_control_characters_in_mail_and_pastes_do_not_reach_the_terminal(unruly):
    db, id = unruly
    for call in (["search", FAULT], ["search", "--query", "ledger"], ["show", id], ["export"]):
        shown = on_terminal(*call, "--db", db)
        assert "frobnicator" in shown.lower()
        assert is_clean(COLOUR.sub("", shown))


def test_control_characters_in_names_do_not_reach_the_terminal(tmp_path):
    name = f"odd{CONTROLS}"
    save(tmp_path / "mail" / name, "This is no mail.")
    save(tmp_path / "mail" / "box", box(mail("a")))
    calls = [["search", "--file", name], ["show", name], [name], ["search", "--only", name]]
    for call in [*calls, ["ingest", "--db", tmp_path / "kb", tmp_path / "mail"]]:
        said = piped(*call).stderr.decode()
        assert "odd" in said
        assert is_clean(said)


def test_the_progress_bar_still_draws(tmp_path):
    shown = on_terminal("ingest", "--db", tmp_path / "kb", save(tmp_path / "mail", box(mail("a"))))
    assert "\x1b[?25h" in shown  # it gives the cursor back
    assert "\ufffd" not in shown


@pytest.mark.parametrize("encoding", ["ascii", "latin-1"])
def test_json_is_utf8_and_whole_in_any_locale(unruly, encoding):
    db, id = unruly
    locale = {"LC_ALL": "C", "PYTHONIOENCODING": encoding}
    record = json.loads(piped("export", "--db", db, **locale).stdout.decode("utf-8"))
    assert record["messages"][0]["text"].strip() == FAULT
    assert b"frobnicator?]0;title" in piped("show", "--db", db, id, **locale).stdout


@pytest.mark.parametrize("call", [["search", HELD], ["export"], ["stats"]])
def test_a_closed_pipe_is_quiet(solved_db, call):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [COMMAND, *call, "--db", solved_db], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("script", "status", "said"),
    [
        ("explain 2 >/dev/full", 1, "Error: No space left on device\n"),
        ("explain 2 >&-", 0, ""),
        ("explain <&-", 2, "Error: standard input is empty\n"),
    ],
)
def test_a_full_or_closed_stream_gives_no_traceback(script, status, said):
    done = subprocess.run(["sh", "-c", f'"$0" {script}', COMMAND], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (status, said)


def test_ctrl_c_is_quiet():
    keyboard, device = pty.openpty()
    with subprocess.Popen(
        [COMMAND, "search", "-"],
        stdin=device,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job's is off
    ) as waiting:
        assert b"Ctrl+D" in waiting.stderr.readline()
        waiting.send_signal(signal.SIGINT)
        assert (waiting.wait(), waiting.stderr.read().strip()) == (130, b"")
    os.close(keyboard)
    os.close(device)


def test_version():
    assert piped("--version").stdout.decode() == f"condor-kb {version('condor-kb')}\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("expl", "plain,explain"),
        ("search --bef", "plain,--before"),
        ("search --file Sta", "file,Sta"),
        ("show stdout-directory-m", "plain,stdout-directory-missing"),
    ],
)
def test_the_shell_completes(typed, offered):
    line = {"COMP_WORDS": f"condor-kb {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert piped(_CONDOR_KB_COMPLETE="bash_complete", **line).stdout.decode() == f"{offered}\n"


def test_a_search_loads_none_of_the_slow_libraries(solved_db):
    done = piped("search", "--db", solved_db, HELD, PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "tantivy" in loaded
    assert not loaded & {
        "bs4",
        "email",
        "filelock",
        "flask",
        "rich",
        "sklearn",
        "urllib3",
        "whoosh",
    }
