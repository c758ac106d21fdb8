"""What only a cluster must do. Faults that a real one cannot stage come from a fake on loopback."""

import base64
import json
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from engine_site import (
    AGAIN,
    ARCHIVE,
    CLUSTER,
    FIX,
    LEASE,
    PASTE,
    THREADS,
    Site,
    ids,
    indexes,
    mail,
    site_on,
)
from urllib3 import Timeout

from kb.errors import BadRequest, Unavailable
from kb.identity import post_id
from search import cluster, dsl
from search.cluster import CA, PASSWORD, USER, Cluster
from search.engine import open_engine
from search.index import catch_up
from web.app import create_app

SECRET = "hunter2-pässwörd-秘密"
NO_INDEX = {"status": 404, "error": {"type": "index_not_found_exception", "index": "condor-kb"}}
MBOX = (
    "From ada@example.org Mon Mar  2 09:00:00 2015\nFrom: Ada <ada@example.org>\n"
    "Subject: [pool-users] Quince\nMessage-ID: <quince@example.org>\n"
    "List-Id: <pool-users.example.org>\nDate: Mon, 2 Mar 2015 09:00:00 +0000\n\nA quince fell.\n"
)


@pytest.fixture
def site(tmp_path):
    with site_on("opensearch", tmp_path) as empty:
        yield empty


@pytest.fixture
def down():
    """A port that is held, so that nothing else can answer there, but does not listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def signed_in(monkeypatch):
    monkeypatch.setenv(USER, "publisher")
    monkeypatch.setenv(PASSWORD, SECRET)


@pytest.fixture
def certificate(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("making a certificate needs openssl")
    pem = tmp_path / "node.pem"
    call = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=node"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem]
    subprocess.run([*call.split(), *names], check=True, capture_output=True)
    return pem


@contextmanager
def fake(status=200, reply=None, certificate=None):
    """Gives its URL and the requests that it has had. By default, a cluster without the index."""
    requests = []

    class Node(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            requests.append(self)
            is_page = isinstance(reply, str)
            body = reply if is_page else json.dumps(reply or {"responses": [NO_INDEX]})
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Node) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def record_requests(engine, monkeypatch):
    transport, requests = engine.cluster.client.transport, []
    send = transport.perform_request

    def recording(method, path, **options):
        requests.append((path.rpartition("/")[2], str(options.get("body"))))
        return send(method, path, **options)

    monkeypatch.setattr(transport, "perform_request", recording)
    return requests


@pytest.mark.parametrize(
    ("url", "alias", "nodes"),
    [
        ("http://localhost:9200", "condor-kb", ["http://localhost:9200"]),
        ("HTTPS://localhost/kb/", "kb", ["https://localhost:443"]),
        ("http://[::1]:1, http://[::1]:2/kb", "kb", ["http://[::1]:1", "http://[::1]:2"]),
        ("http://localhost/proxy/kb", "kb", ["http://localhost:80/proxy"]),
    ],
)
def test_the_url_names_the_nodes_and_the_alias(url, alias, nodes):
    named = Cluster(url)
    connections = named.client.transport.seed_connections
    assert (named.alias, sorted(c.host + c.url_prefix for c in connections)) == (alias, nodes)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("https://ada:hunter2@localhost", PASSWORD),
        ("https://ada:hunter2/,#@localhost", PASSWORD),
        ("ada:hunter2@localhost", PASSWORD),
        ("https://localhost?password=hunter2", "cannot read"),
        ("https://ada:hunter2", "cannot read"),
        ("localhost:9200", "cannot read"),
        ("http://[", "cannot read"),
        (",", "cannot read"),
        ("http://localhost/*", "one index"),
        ("http://localhost/_all", "one index"),
        ("http://localhost/KB", "one index"),
        ("http://localhost:1/a,http://localhost:2/b", "one index"),
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url, advice):
    with pytest.raises(BadRequest, match=advice) as refusal:
        Cluster(url)
    assert "hunter2" not in str(refusal.value)


def test_credentials_come_from_the_environment(tmp_path, signed_in):
    with fake() as (url, requests):
        open_engine(tmp_path, url).stamp()
    sent = requests[0].headers["Authorization"].removeprefix("Basic ")
    assert base64.b64decode(sent).decode() == f"publisher:{SECRET}"


def test_half_the_credentials_are_refused(signed_in, monkeypatch):
    monkeypatch.delenv(USER)
    with pytest.raises(BadRequest, match="set both"):
        Cluster("https://localhost")


def test_credentials_never_cross_the_network_unencrypted(signed_in):
    with pytest.raises(BadRequest, match="use https"):
        Cluster("http://search.example.org")  # which makes no connection


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (401, f"Unauthorized: publisher:{SECRET}", "did not accept the credentials"),
        (403, {"error": {"type": "security_exception", "reason": SECRET}}, "security_exception"),
        (502, f"<h1>Bad gateway</h1>{SECRET}", "HTTP 502"),
        (200, "<h1>Welcome</h1>", "not OpenSearch's"),
        (200, {"welcome": True}, "not OpenSearch's"),
        (200, {"responses": [{"status": 503, "error": {"type": "no_shard"}}]}, "no_shard"),
    ],
)
def test_a_refusal_is_one_line_without_credentials(tmp_path, signed_in, status, reply, cause):
    with fake(status, reply) as (url, _):
        done = Site(tmp_path, url).run("search", "sprocket")
    assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


def test_an_unknown_certificate_is_sent_nothing(tmp_path, certificate, signed_in):
    with fake(certificate=certificate) as (url, requests), pytest.raises(Unavailable, match=CA):
        open_engine(tmp_path, url).stamp()
    assert requests == []


def test_a_private_ca_vouches_only_for_the_names_it_signed(tmp_path, certificate, monkeypatch):
    monkeypatch.setenv(CA, str(certificate))
    with fake(certificate=certificate) as (url, requests):
        assert open_engine(tmp_path, url).stamp() is None
        with pytest.raises(Unavailable, match="mismatch"):
            open_engine(tmp_path, url.replace("127.0.0.1", "localhost")).stamp()
    assert len(requests) == 1


def test_a_missing_ca_file_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv(CA, str(tmp_path / "absent.pem"))
    with pytest.raises(BadRequest, match=f"{CA}: No such file"):
        Cluster("https://localhost")


def test_a_node_that_never_answers_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "READING", Timeout(0.05))
    with (
        socket.create_server(("127.0.0.1", 0)) as mute,
        pytest.raises(Unavailable, match="in time"),
    ):
        open_engine(tmp_path, f"http://127.0.0.1:{mute.getsockname()[1]}").stamp()


def test_with_the_cluster_down_the_command_says_so_and_the_server_gives_503(tmp_path, down):
    site = Site(tmp_path, down)
    done = site.run("search", "sprocket")
    assert done.exit_code == 1
    assert f"OpenSearch at {down} cannot be reached" in done.stderr
    client = create_app(site.searcher).test_client()
    assert client.post("/api/search", json={"text": PASTE}).status_code == 503
    assert client.get("/healthz").status_code == 503


def test_with_the_cluster_down_the_ingest_host_still_searches_notes(tmp_path, down):
    site = Site(tmp_path, down)
    with pytest.raises(Unavailable):
        site.add(LEASE)
    assert site.run("search", "--only", "notes", "job is held").exit_code == 0


def test_a_dead_node_is_passed_over(site, tmp_path, down):
    site.add(LEASE)
    other = Site(tmp_path / "other", f"{down},{site.url}")
    assert [other.searcher.size() for _ in range(4)] == [1] * 4


@pytest.mark.parametrize("command", ["ingest", "search"])
def test_the_next_run_publishes_what_came_while_the_cluster_was_down(site, tmp_path, down, command):
    (mbox := tmp_path / "quince.mbox").write_text(MBOX)
    assert site.run("ingest", mbox, url=site.url.replace(CLUSTER.rstrip("/"), down)).exit_code == 1
    assert site.run(command, mbox if command == "ingest" else "pear").exit_code == 0
    assert len(site.keywords("quince")) == 1


def test_a_removal_made_while_the_cluster_was_down_reaches_it_later(site, down):
    site.add(*ARCHIVE)
    (old,) = indexes(site)
    assert site.run("remove", FIX.message_id, url=down).exit_code == 1
    site.add()
    assert site.keywords("zanzibar") == []
    assert old not in indexes(site)  # a deleted document would stay on disk until a merge


def test_a_web_server_needs_no_store_and_only_searches(site, monkeypatch):
    site.add(*ARCHIVE)
    requests = record_requests(site.searcher.engine, monkeypatch)
    catch_up(site.reader, site.searcher.engine)
    client = create_app(site.searcher).test_client()
    assert "zanzibar" in client.post("/", data={"text": PASTE}).text
    assert "zanzibar" in client.get(f"/thread/{post_id(FIX)}", follow_redirects=True).text
    assert client.get("/healthz").json["threads"] == len(THREADS)
    assert {path for path, _ in requests} == {"_msearch"}
    assert not site.reader.exists()


def test_a_search_asks_for_the_stamp_and_then_once_for_profiles(site, monkeypatch):
    site.add(*ARCHIVE)
    site.search(PASTE)
    requests = record_requests(site.searcher.engine, monkeypatch)
    site.search(PASTE)
    (_, stamp), (_, candidates) = requests
    assert "statistics" not in stamp
    assert "posts" not in candidates


@pytest.mark.parametrize("held", [[], [AGAIN]], ids=["empty", "other mail"])
def test_another_store_can_read_the_index_but_not_replace_it(site, tmp_path, held):
    site.add(LEASE)
    other = Site(tmp_path / "other", site.url)
    other.store(*held)
    done = other.run("reindex")
    assert done.exit_code == 1
    assert "comes from another store" in done.stderr
    assert post_id(LEASE) in other.run("search", "--json", PASTE).stdout
    assert site.keywords("frobnicator") == ids(LEASE)


def test_a_stale_copy_of_the_store_cannot_undo_later_mail(site, tmp_path):
    site.add(LEASE)
    stale = Site(tmp_path / "stale", site.url)
    shutil.copytree(site.db, stale.db)
    site.add(AGAIN)
    assert stale.run("search", PASTE).exit_code == 0
    assert "a later copy" in stale.run("reindex").stderr
    assert site.searcher.size() == 2


def test_a_store_that_has_moved_still_publishes(site, tmp_path):
    site.add(LEASE)
    moved = Site(tmp_path / "moved", site.url)
    shutil.move(site.db, moved.db)
    moved.add(AGAIN)
    assert site.searcher.size() == 2


def test_an_index_that_never_held_mail_is_anyones(site, tmp_path):
    Site(tmp_path / "empty", site.url).add()
    site.add(LEASE)
    assert site.searcher.size() == 1


def test_a_search_never_starts_to_publish_a_store(site):
    site.store(LEASE)
    assert site.run("search", PASTE).exit_code == 0
    assert indexes(site) == []


def test_another_programs_index_is_left_alone(site):
    client, alias = site.engine.cluster.client, site.engine.cluster.alias
    client.index(index=alias, body={"ClusterId": 1}, refresh=True)
    with pytest.raises(Unavailable, match="is not condor-kb's"):
        site.add(LEASE)
    assert (indexes(site), client.count(index=alias)["count"]) == ([alias], 1)


def test_what_a_killed_rebuild_left_is_deleted_and_nothing_else(site):
    site.add(LEASE)
    alias = site.engine.cluster.alias
    kept = [*indexes(site), f"{alias}.backup", f"{alias}-2.0123456789ab"]
    for index in [f"{alias}.0123456789ab", *kept[1:]]:
        site.engine.cluster.client.indices.create(index=index)
    site.add(AGAIN)
    assert indexes(site) == sorted(kept)


@pytest.mark.parametrize("fresh", [False, True], ids=["update", "rebuild"])
def test_one_refused_thread_fails_the_run_and_nothing_of_it_shows(site, monkeypatch, fresh):
    site.add(LEASE)
    before, source = indexes(site), dsl.source
    site.store(*ARCHIVE)
    with monkeypatch.context() as patch:
        spoilt = {post_id(AGAIN): {"time": "never"}}
        patch.setattr(dsl, "source", lambda thread: source(thread) | spoilt.get(thread.id, {}))
        with pytest.raises(Unavailable, match=f"{post_id(AGAIN)}: mapper_parsing_exception"):
            site.rebuild() if fresh else site.add()
    assert (site.searcher.size(), indexes(site)) == (1, before)
    site.add()
    assert site.searcher.size() == len(THREADS)


def test_a_term_too_long_for_lucene_does_not_block_publishing(site):
    site.add(mail("odd", "2015-01-01", "Quince", "x" * 40_000, list_name="y" * 40_000))
    assert len(site.keywords("quince")) == 1
