"""The server itself: limits, privacy, the path prefix and --sync."""

import json
import socket
import tempfile
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlencode

import pytest
import urllib3
from click.testing import CliRunner
from web_mail import PASTE, app_over, serving

from cli import serve, sync
from cli.main import main
from kb.errors import Unavailable
from search.reply import PASTE_LIMIT
from web.bodies import BODY_LIMIT
from web.server import Server

FAULT = "Job has gone over cgroup memory limit of 512 megabytes.\n"
MONTH = """From ada at example.org  Mon Mar  2 09:00:00 2015
From: ada at example.org (Ada Example)
Date: Mon, 2 Mar 2015 09:00:00 +0000
Subject: [pool-users] Frobnicator
Message-ID: <q@example.org>

Why?
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """In this process, so that a test can see its temporary files."""
    server = Server(app_over(tmp_path_factory.mktemp("kb")), "127.0.0.1", 0, "tools/kb/")
    Thread(target=server.run, daemon=True).start()
    return server.url


@pytest.fixture
def http():
    with urllib3.PoolManager(retries=False) as pool:
        yield pool.request


def send(http, site, way, text):
    if way == "api":
        return http("POST", f"{site}api/search", json={"text": text})
    if way == "chunked":
        return http("POST", f"{site}api/search", body=[json.dumps({"text": text}).encode()])
    if way == "urlencoded":
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        return http("POST", site, body=urlencode({"text": text}), headers=form)
    fields = {"file": ("StarterLog", text)} if way == "upload" else {"text": text}
    return http("POST", site, fields=fields)


@pytest.mark.parametrize("way", ["form", "upload", "api"])
def test_the_largest_paste_is_searched_without_touching_the_disk(http, site, monkeypatch, way):
    monkeypatch.setattr(tempfile, "tempdir", "/no/temporary/files")
    response = send(http, site, way, FAULT.rjust(PASTE_LIMIT))
    assert response.status == 200
    assert b"memory-limit-exceeded" in response.data


def test_a_large_reply_does_not_touch_the_disk(http, site, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/temporary/files")
    response = send(http, site, "urlencoded", '"' * 199_999 + "x")
    assert (response.status, len(response.data) > 10**6) == (200, True)


@pytest.mark.parametrize("size", [PASTE_LIMIT + 1, BODY_LIMIT + 2**23])
@pytest.mark.parametrize("way", ["form", "upload", "api", "chunked"])
def test_a_larger_paste_is_refused_in_words(http, site, way, size):
    response = send(http, site, way, "x" * size)
    assert response.status == 413
    assert "16 MB" in (
        response.json()["error"] if way in ("api", "chunked") else str(response.data)
    )


@pytest.mark.parametrize("path", ["tools/kb/", "tools/kb", ""])
def test_links_keep_the_prefix_whether_or_not_the_proxy_strips_it(http, site, path):
    response = http("GET", site.removesuffix("tools/kb/") + path)
    assert response.status == 200
    assert b'href="/tools/kb/static/page.css"' in response.data
    assert b'action="/tools/kb/"' in response.data


def test_a_paste_is_neither_stored_nor_logged(http, tmp_path, capfd):
    with serving(tmp_path) as url:
        assert url.startswith("http://127.0.0.1:")
        assert [send(http, url, way, PASTE).status for way in ("form", "api")] == [200, 200]
    assert capfd.readouterr() == ("", "")
    assert list(tmp_path.iterdir()) == []


def test_a_port_in_use_is_one_clear_error(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = CliRunner().invoke(main, ["serve", "--db", str(tmp_path), "--port", str(port)])
    assert result.exit_code == 1
    assert result.stderr.startswith(f"Error: cannot listen on 127.0.0.1, port {port}: ")


def test_url_without_sync_is_a_wrong_call(tmp_path):
    call = ["serve", "--db", str(tmp_path), "--url", "http://127.0.0.1/"]
    assert CliRunner().invoke(main, call).exit_code == 2


def test_sync_fetches_mail_while_the_page_is_served(http, tmp_path):
    (archive := tmp_path / "archive").mkdir()
    (archive / "2015-March.txt").write_text(MONTH)
    (archive / "index.html").write_text(
        '<a href="2015-March/thread.html">Thread</a> <a href="2015-March.txt">Text</a>'
    )
    handler = partial(SimpleHTTPRequestHandler, directory=archive)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as source:
        Thread(target=source.serve_forever, args=[0.02], daemon=True).start()
        options = ["--sync", "--url", f"http://127.0.0.1:{source.server_port}/"]
        with serving(tmp_path / "kb", *options) as url:
            deadline = time.monotonic() + 30
            while not http("GET", f"{url}healthz").json()["threads"]:
                assert time.monotonic() < deadline
                time.sleep(0.1)
            (found,) = http("GET", f"{url}api/keywords?q=frobnicator").json()["results"]
        source.shutdown()
    assert found["subject"] == "Frobnicator"


def test_a_failed_sync_is_reported_and_runs_again_the_next_day(monkeypatch, capsys, tmp_path):
    faults, waits = [Unavailable("no network"), ValueError("a bug"), KeyboardInterrupt()], []

    def run(*_):
        raise faults.pop(0)

    monkeypatch.setattr(sync, "run", run)
    monkeypatch.setattr(time, "sleep", waits.append)
    with pytest.raises(KeyboardInterrupt):
        serve.sync_daily(tmp_path, None, "http://127.0.0.1/")
    assert waits == [86400, 86400]
    errors = capsys.readouterr().err
    assert "no network" in errors
    assert "a bug" in errors
