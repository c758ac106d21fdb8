"""--server, against servers on loopback."""

import json
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner
from web_archive import Handler, Site, reply
from web_mail import serving

from cli.main import main

LOG = Path(__file__).parent / "fixtures" / "solved" / "paste.log"


def kb(*args, status=0, input=None, **env):
    done = CliRunner().invoke(main, list(map(str, args)), input, env, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


@pytest.fixture(scope="module")
def server(solved_db):
    with serving(solved_db, "--prefix", "/kb") as url:
        yield url


@pytest.fixture
def mock(tmp_path, monkeypatch):
    def post(handler):
        handler.rfile.read(int(handler.headers["Content-Length"]))
        handler.do_GET()

    monkeypatch.setattr(Handler, "do_POST", post, raising=False)
    with Site(tmp_path) as site:
        yield site


def test_a_server_under_a_prefix_answers_as_the_local_knowledge_base_does(server, solved_db):
    id = json.loads(kb("export", "--db", solved_db).stdout)["id"]
    for call in (
        ["search", "--file", LOG],
        ["search", "--query", 'subject:ledger "every start"'],
        ["show", id],
        ["show", "stdout-directory-missing"],
    ):
        local = kb(*call, CONDOR_KB_DB=str(solved_db)).stdout
        assert "ledger" in local or "field note" in local
        assert kb(*call, CONDOR_KB_SERVER=server).stdout == local


def test_options_and_batches_reach_the_server(server):
    lines = "".join(
        json.dumps({"text": LOG.read_text(), "before": before}) + "\n"
        for before in ("2016-01-01", "never", "2010-01-01")
    )
    call = ("search", "--server", server.rstrip("/"), "--only", "threads", "--batch", "-")
    found, refused, none = map(json.loads, kb(*call, input=lines, status=1).stdout.splitlines())
    assert (len(found["results"]), refused["line"], none["results"]) == (1, 2, [])


def test_the_servers_refusals_keep_their_exit_status(server):
    assert "no thread or note" in kb("show", "--server", server, "a?b", status=1).stderr
    assert "parentheses" in kb("search", "--server", server, "--query", "(", status=2).stderr


def test_db_on_the_command_line_outranks_a_server_in_the_environment(mock, solved_db):
    done = kb("search", "--db", solved_db, "--file", LOG, CONDOR_KB_SERVER=mock.url)
    assert "REBUILD_LEDGER" in done.stdout
    assert mock.requests == []


def test_a_file_is_sent_only_when_asked_for(mock):
    assert "--file" in kb("search", "--server", mock.url, LOG, status=2).stderr
    assert mock.requests == []


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_paste_follows_no_redirect(mock, tmp_path, status):
    with Site(tmp_path) as other:
        mock.faults["/api/search"].append(reply(status, Location=f"{other.url}/api/search"))
        said = kb("search", "--server", mock.url, "secret", status=1).stderr
    assert f"redirects to {other.url};" in said
    assert other.requests == []


@pytest.mark.parametrize(
    "answer",
    [reply(200, b"<html>Sign in</html>"), reply(200, b'{"results": 5}'), reply(502, b"\xff")],
)
def test_something_else_at_that_address_is_one_line(mock, answer):
    mock.faults["/api/search"].append(answer)
    (line,) = kb("search", "--server", mock.url, "x", status=1).stderr.splitlines()
    assert "does not answer as condor-kb does" in line


def test_a_servers_text_cannot_control_the_terminal(mock):
    odd = "odd\x1b[2J\x9b\u202e\nline"
    result = {"id": odd, "kind": "thread", "subject": odd, "status": "solved", "date": odd}
    found = {"verdict": "unknown", "summary": odd, "results": [result]}
    mock.faults["/api/search"] += [
        reply(200, json.dumps(found).encode()),
        reply(503, json.dumps({"error": odd}).encode()),
    ]
    shown = kb("search", "--server", mock.url, "x").stdout
    (said,) = kb("search", "--server", mock.url, "x", status=1).stderr.splitlines()
    assert shown.startswith("odd\ufffd[2J\ufffd\ufffd line\n")
    assert said.endswith("odd\ufffd[2J\ufffd\ufffd line")
    assert shown.replace("\n", "").isprintable()


def test_a_server_that_is_down_is_one_line():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        (line,) = kb("search", "--server", url, "x", status=1).stderr.splitlines()
    assert line.startswith(f"Error: cannot reach {url}: ")
    assert "refused" in line


@pytest.mark.parametrize("shape", ["{}", "ftp://{}", "http://ann:secret@{}", "http://{}/?q=1"])
def test_a_wrong_address_is_a_wrong_call(mock, shape):
    url = shape.format(mock.url.removeprefix("http://"))
    said = kb("search", "--server", url, "x", status=2).stderr
    assert "http(s)://" in said
    assert "secret" not in said
