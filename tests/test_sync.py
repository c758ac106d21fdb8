"""condor-kb sync, against archives served on loopback."""

import gzip
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Event

import pytest
from click.testing import CliRunner
from web_archive import (
    LOGIN_PAGE,
    Site,
    as_mbox,
    hang_up,
    mail,
    mhonarc,
    pipermail,
    reply,
    top_page,
)

import cli.sync
from cli.main import main
from ingest import client, crawl, layout
from kb.store import reading, write_lock

ROOT = "/lists/htcondor-users/"
PAGE = f"{ROOT}2006-December/msg00001.shtml"
ALWAYS = client.RETRIES + 1
DECEMBER = ("--month", "2006-12")
MONTHS = {
    "2006-August": [mail("old", "[condor-users] Old", "2006-08")],
    "2006-October": [mail("october", "[Condor-users] October", "2006-10")],
    "2006-November": [mail("ask", "[Condor-users] Held", "2006-11", "Zebra quota exceeded")],
    "2006-December": [
        mail("fix", "Re: [Condor-users] Held", text="Raise the quota.", parent="ask"),
        *(mail(f"dec{n}", f"[Condor-users] Topic {n}", day=10 + n) for n in range(1, 5)),
    ],
}
FOUR = MONTHS["2006-December"][1:]


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for month, mails in MONTHS.items():
        mhonarc(folder / month, mails)
    top_page(folder, [f"{month}/threads.shtml" for month in MONTHS])
    return folder


class Archive(Site):
    """A site, and a knowledge base to sync from it."""

    def __init__(self, folder):
        super().__init__(folder / "www")
        self.root, self.db = folder / "www" / ROOT.strip("/"), folder / "kb"
        self.root.mkdir(parents=True)

    def call(self, *arguments):
        return CliRunner().invoke(main, [*arguments, "--db", str(self.db)], catch_exceptions=False)

    def sync(self, *options, path=ROOT):
        self.requests.clear()
        self.times.clear()
        return self.call("sync", "--url", self.url + path, "--rate", "1000", *options)

    def messages(self):
        with reading(self.db) as store:
            posts = [post for id in list(store.thread_ids()) for post in store.posts(id)]
        return {post.message.message_id.partition("@")[0]: post.message for post in posts}

    def found(self, text):
        output = self.call("search", text, "--json", "--only", "threads").stdout
        return [result["message_ids"] for result in json.loads(output)["results"]]

    def pages_fetched(self):
        return [path.rpartition("/")[2] for path in self.requests if layout.is_message_page(path)]


@pytest.fixture
def empty(tmp_path):
    with Archive(tmp_path) as archive:
        yield archive


@pytest.fixture
def site(empty, generated):
    shutil.copytree(generated, empty.root, dirs_exist_ok=True)
    return empty


@pytest.fixture
def elsewhere(tmp_path):
    with Archive(tmp_path / "elsewhere") as archive:
        yield archive


def test_the_default_is_condor_users_at_two_requests_a_second():
    defaults = {option.name: option.default for option in cli.sync.sync.params}
    assert defaults["url"] == "https://www-auth.cs.wisc.edu/lists/htcondor-users/"
    assert defaults["rate"] == 2


def test_every_month_is_fetched_newest_first_and_threads_join_across_them(site):
    result = site.sync()
    assert (result.exit_code, result.stdout) == (0, "8 new messages.\n")
    months = [path.split("/")[3] for path in site.requests if "msg" in path]
    assert list(dict.fromkeys(months)) == list(reversed(MONTHS))
    assert site.found("zebra quota")[0] == ["ask@mail-1.example.org", "fix@mail-1.example.org"]
    assert site.messages()["dec1"].url == site.url + PAGE
    assert {message.list_name for message in site.messages().values()} == {"htcondor-users"}
    assert site.agents == {client.AGENT}


def test_the_next_sync_reads_only_recent_indexes_and_late_posts(site):
    site.sync()
    mhonarc(site.root / "2006-October", [mail("late", "[Condor-users] Late", "2006-10")])
    assert site.sync().stdout == "1 new message.\n"
    assert site.pages_fetched() == ["msg00001.shtml"]
    assert not [path for path in site.requests if "August" in path]


def test_a_month_is_read_once_more_after_it_stops_being_recent(site):
    top_page(site.root, ["2006-August/threads.shtml"])
    site.sync()
    mhonarc(site.root / "2006-August", [mail("late", "[Condor-users] Late", "2006-08")])
    top_page(site.root, [f"{month}/threads.shtml" for month in MONTHS])
    site.sync()
    assert "late" in site.messages()


def test_months_in_the_future_do_not_make_the_present_ones_finished(site):
    for year in (2091, 2092, 2093):
        shutil.copytree(site.root / "2006-August", site.root / f"{year}-May")
    top_page(site.root, ["2091-May/", "2092-May/", "2093-May/", "2006-November/"])
    site.sync()
    site.sync()
    assert f"{ROOT}2006-November/" in site.requests


def test_month_since_and_list_choose_what_is_fetched_and_its_name(site):
    site.sync("--month", "2006-08", "--month", "2006-10", "--list", "Pool")
    assert {name: mail.list_name for name, mail in site.messages().items()} == {
        "old": "pool",
        "october": "pool",
    }
    assert site.sync("--since", "2006-12").stdout == "5 new messages.\n"


def test_a_month_that_the_top_page_omits_is_found_by_its_usual_address(site):
    top_page(site.root, [])
    assert site.sync(*DECEMBER).stdout == "5 new messages.\n"


def test_a_month_that_the_archive_lacks_is_an_error(site):
    result = site.sync("--month", "2006-09")
    assert result.exit_code == 1
    assert "does not list 2006-09; its months run from 2006-08 to 2006-12" in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        ("--month", "2006-13"),
        ("--month", "2006-01", "--since", "2006-02"),
        ("--rate", "0"),
        ("--rate", "nan"),
        ("--url", "ftp://127.0.0.1/"),
        ("--url", "http://ann:secret@127.0.0.1/"),
    ],
)
def test_a_wrong_call_makes_no_request(empty, options):
    assert (empty.sync(*options).exit_code, empty.requests) == (2, [])


@pytest.mark.parametrize(
    ("folder", "link"),
    [("2006-12", "2006-12/"), ("0612", "0612/index.shtml"), ("2006/12", "2006/")],
)
def test_other_names_for_months_are_found(empty, generated, folder, link):
    shutil.copytree(generated / "2006-December", empty.root / folder)
    top_page(empty.root, [link])
    assert empty.sync(*DECEMBER).stdout == "5 new messages.\n"


def test_an_archive_in_one_folder_is_found_through_its_paged_indexes(site):
    result = site.sync(path=f"{ROOT}2006-December/mail3.shtml")
    assert result.stdout == "5 new messages.\n"


def test_mail_from_a_page_and_from_its_mbox_is_stored_once(site, tmp_path):
    (tmp_path / "mbox").write_bytes(as_mbox(MONTHS["2006-December"]))
    site.call("ingest", str(tmp_path / "mbox"))
    assert site.sync(*DECEMBER).stdout == "0 new messages, 5 seen before.\n"
    assert site.messages()["dec1"].url == site.url + PAGE


def test_a_removed_message_stays_removed_even_from_a_mirror(site):
    site.sync(*DECEMBER)
    assert site.call("remove", site.url + PAGE).exit_code == 0
    shutil.copytree(site.root, site.folder / "mirror")
    for path in (ROOT, "/mirror/"):
        assert site.sync(*DECEMBER, path=path).exit_code == 0
        assert site.messages().keys() == {"fix", "dec2", "dec3", "dec4"}


def test_attached_logs_are_read_and_a_withheld_one_does_not_cost_the_post(empty):
    post = mail("logs", "Logs")
    for log in (b"errno 13", b"\0\1\2"):
        post.add_attachment(log, "application", "octet-stream", filename="Log")
    post.add_attachment(b"withheld", "application", "octet-stream", filename="Other")
    mhonarc(empty.root, [post])
    withheld = next(file for file in empty.root.glob("*.bin") if file.read_bytes() == b"withheld")
    empty.faults[ROOT + withheld.name] = [reply(403)]
    assert empty.sync().exit_code == 0
    assert empty.messages()["logs"].text == "The job is held.\n\nerrno 13"


def test_passing_faults_are_retried_within_the_rate(site):
    site.faults[PAGE] = [reply(503), hang_up, reply(data=b"<html>", length=900), reply(502)]
    result = site.sync(*DECEMBER, "--rate", "50")
    assert (result.exit_code, result.stdout) == (0, "5 new messages.\n")
    assert site.requests.count(PAGE) == 5


def test_retries_keep_to_the_rate_and_back_off_and_honour_retry_after(empty, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    monkeypatch.setattr("time.sleep", lambda seconds: clock.append(clock.pop() + seconds))
    empty.faults["/"] = [reply(503), reply(503), hang_up, reply(429, Retry_After="60")]
    empty.faults["/"].append(reply(302, Location=ROOT))
    fetcher = client.Client(rate=2)
    fetcher.enter(f"{empty.url}/")
    fetcher.close()
    times = [later - earlier for earlier, later in pairwise(empty.times)]
    assert times == [0.5, 0.5, 2, 4, 68, 0.5]


def test_a_long_retry_after_ends_the_run_and_keeps_what_was_fetched(site):
    site.faults[PAGE] = [reply(429, Retry_After="86400")]
    result = site.sync()
    assert result.exit_code == 1
    assert "asks for a pause" in result.stderr
    assert site.requests[-1] == PAGE
    assert site.found("Raise the quota") == [["fix@mail-1.example.org"]]


@pytest.mark.parametrize(
    ("faults", "reason"),
    [
        ([reply(404)], "HTTP status 404"),
        ([reply(403)], "needs a login"),
        ([reply(503)] * ALWAYS, "gave up after 5 tries: HTTP status 503"),
        ([reply(data=LOGIN_PAGE)], "may be a login page"),
        ([reply(data=b"x", length=2**30)], "larger than 64 MB"),
        ([reply(302, Location="/login?token=1")], "redirects out of the archive"),
        ([reply(302, Location=f"{ROOT}%2e%2e/other/")], "redirects out of the archive"),
        ([reply(302, Location=PAGE)] * 6, "too many redirects"),
    ],
)
def test_a_failed_page_is_reported_spares_the_rest_and_is_fetched_next_time(site, faults, reason):
    site.faults[PAGE] = list(faults)
    result = site.sync(*DECEMBER)
    assert (result.exit_code, result.stdout) == (1, "4 new messages, 1 failed.\n")
    assert f"{PAGE}: " in result.stderr
    assert reason in result.stderr
    assert all(path.startswith(f"{ROOT}2006") for path in site.requests[2:])
    assert site.sync(*DECEMBER).exit_code == 0
    assert site.pages_fetched() == ["msg00001.shtml"]
    with reading(site.db) as store:
        assert store.failures() == []


def test_a_reply_is_capped_by_what_it_unpacks_to(site, monkeypatch):
    monkeypatch.setattr(client, "SIZE_LIMIT", 2**20)
    site.faults[PAGE] = [reply(data=gzip.compress(b" " * 2**21), Content_Encoding="gzip")]
    assert "larger than 1 MB" in site.sync(*DECEMBER).stderr


@pytest.mark.parametrize("fault", [reply(404), reply(data=b"<p>This message was removed.</p>")])
def test_an_old_missing_page_is_retried_without_its_index_and_fails_only_once(site, fault):
    page = f"{ROOT}2006-August/msg00000.shtml"
    site.faults[page] = [fault] * 2
    assert site.sync().exit_code == 1
    result = site.sync()
    assert result.exit_code == 0
    assert "Still missing from the archive: 1" in result.stderr
    assert [path for path in site.requests if "August" in path] == [page]
    assert site.sync().stdout == "1 new message.\n"


def test_an_old_month_whose_index_failed_is_read_again(site):
    site.faults[f"{ROOT}2006-August/threads.shtml"] = [reply(data=LOGIN_PAGE)]
    result = site.sync()
    assert result.exit_code == 1
    assert "lists no messages" in result.stderr
    assert site.sync().stdout == "1 new message.\n"


def test_a_wall_of_failures_stops_the_run_but_not_every_run(site, monkeypatch):
    monkeypatch.setattr(crawl, "MOST_FAILURES_IN_A_ROW", 3)
    for page in (site.root / "2006-December").glob("msg*"):
        page.write_bytes(LOGIN_PAGE)
    result = site.sync()
    assert (result.exit_code, result.stdout, len(site.pages_fetched())) == (1, "", 3)
    assert "3 pages in a row failed" in result.stderr
    assert site.sync().stdout == "3 new messages, 5 failed.\n"


@pytest.mark.parametrize("page", [LOGIN_PAGE, b"", b"\xff\xfe\0", b'<a href="http://[">x</a>'])
def test_a_top_page_that_is_no_archive_is_an_error(empty, page):
    (empty.root / "index.html").write_bytes(page)
    result = empty.sync()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "may be a login page" in result.stderr
    assert not empty.db.exists()


def test_no_network_is_an_error(tmp_path):
    with Archive(tmp_path) as closed:
        pass
    result = closed.sync()
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Connection refused" in result.stderr


def test_the_address_may_redirect_to_another_site(site, elsewhere):
    elsewhere.faults[ROOT] = [reply(301, Location=site.url + ROOT)]
    assert elsewhere.sync(*DECEMBER).stdout == "5 new messages.\n"
    assert site.requests[0] == "/robots.txt"
    assert elsewhere.messages()["dec1"].url == site.url + PAGE


def test_links_and_later_redirects_never_leave_the_archive(site, elsewhere):
    away = [f"{elsewhere.url}{ROOT}2007-May/", "../other/2007-May/", f"{ROOT[:-1]}-2/2007-May/"]
    top_page(site.root, ["2006-December/", *away])
    site.faults[PAGE] = [reply(302, Location=elsewhere.url + PAGE)]
    site.faults["/robots.txt"] = [reply(302, Location=f"{elsewhere.url}/robots.txt")]
    assert site.sync().stdout == "4 new messages, 1 failed.\n"
    assert elsewhere.requests == []
    assert not [path for path in site.requests if "2007" in path]


@pytest.mark.parametrize(("rule", "stored"), [("/", 0), (PAGE, 4)])
def test_what_robots_txt_forbids_is_not_fetched(site, rule, stored):
    (site.folder / "robots.txt").write_text(f"User-agent: condor-kb\nDisallow: {rule}\n")
    result = site.sync(*DECEMBER)
    assert (result.exit_code, len(site.messages())) == (1, stored)
    assert "robots.txt forbids" in result.stderr
    assert PAGE not in site.requests


def test_an_unreachable_robots_txt_allows_nothing(site):
    site.faults["/robots.txt"] = [reply(503)] * ALWAYS
    assert (site.sync().exit_code, set(site.requests)) == (1, {"/robots.txt"})


def test_a_crawl_delay_slows_the_rate(empty, monkeypatch):
    waits = []
    monkeypatch.setattr("time.sleep", waits.append)
    (empty.folder / "robots.txt").write_text("User-agent: *\nCrawl-delay: 600\n")
    empty.sync()
    assert round(waits[-1], -2) == 600


def test_a_killed_sync_resumes_and_finished_months_are_searchable_meanwhile(site):
    stuck, release = Event(), Event()
    site.faults[f"{ROOT}2006-October/threads.shtml"] = [lambda _: (stuck.set(), release.wait(60))]
    command = [sys.executable, "-c", "from cli.main import main; main()", "sync"]
    command += ["--url", site.url + ROOT, "--rate", "1000", "--db", site.db]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            assert stuck.wait(60)
            with write_lock(site.db, on_wait=lambda: pytest.fail("locked between months")):
                assert len(site.found("zebra quota")[0]) == 2
            stuck.clear()
            page = f"{ROOT}2006-October/msg00000.shtml"
            site.faults[page] = [lambda _: (stuck.set(), process.wait(60))]
            release.set()
            assert stuck.wait(60)
        finally:
            process.kill()
    assert site.sync().stdout == "2 new messages.\n"
    assert len(site.pages_fetched()) == 2


def test_sync_runs_in_a_background_thread(site):
    with ThreadPoolExecutor() as pool:
        pool.submit(
            cli.sync.run, site.db, None, site.url + ROOT, only=["2006-12"], rate=1000
        ).result()
    assert len(site.messages()) == 5


def test_pipermail_text_is_preferred_and_not_fetched_again_while_unchanged(empty):
    pipermail(empty.root, FOUR)
    assert (empty.sync().stdout, empty.pages_fetched()) == ("4 new messages.\n", [])
    assert empty.messages()["dec1"].url == f"{empty.url}{ROOT}2006-December/"
    empty.sync()
    assert empty.requests == ["/robots.txt", ROOT, f"{ROOT}2006-December/"]


def test_what_a_lagging_text_lacks_comes_from_pages_and_is_not_doubled_later(empty):
    pipermail(empty.root, FOUR[:3], in_text=slice(2))
    assert (empty.sync().stdout, empty.pages_fetched()) == ("3 new messages.\n", ["000002.html"])
    pipermail(empty.root, FOUR)
    assert empty.sync().stdout == "1 new message, 3 seen before.\n"


def test_a_lagging_gzip_gives_way_to_the_plain_text_beside_it(empty):
    pipermail(empty.root, FOUR, in_text=slice(2))
    (empty.root / "2006-December.txt").write_bytes(as_mbox(FOUR))
    assert (empty.sync().stdout, empty.pages_fetched()) == ("4 new messages.\n", [])


def test_a_message_absent_from_the_middle_of_a_text_is_found(empty):
    pipermail(empty.root, FOUR[:3], in_text=slice(0, 3, 2))
    empty.sync()
    assert empty.messages().keys() == {"dec1", "dec2", "dec3"}


@pytest.mark.parametrize(
    ("faults", "pages"),
    [
        ([reply(data=gzip.compress(as_mbox(FOUR)), Content_Encoding="gzip")], 0),
        ([reply(data=gzip.compress(gzip.compress(as_mbox(FOUR))))], 0),
        ([reply(data=as_mbox(FOUR), Content_Type="application/gzip")], 0),
        ([reply(data=as_mbox(FOUR), Content_Encoding="gzip")] * ALWAYS, 4),
        ([reply(data=gzip.compress(as_mbox(FOUR))[:60])], 4),
        ([reply(data=LOGIN_PAGE)], 4),
        ([reply(404)], 4),
    ],
)
def test_a_mislabelled_or_damaged_text_loses_nothing(empty, faults, pages):
    pipermail(empty.root, FOUR)
    empty.faults[f"{ROOT}2006-December.txt.gz"] = list(faults)
    result = empty.sync()
    assert (result.exit_code, result.stdout) == (0, "4 new messages.\n")
    assert len(empty.pages_fetched()) == pages


def test_an_archive_of_texts_alone_is_read_and_its_faults_are_reported(empty):
    pipermail(empty.root, FOUR)
    top_page(empty.root, ["2006-December.txt.gz", "2006-November.txt.gz"])
    result = empty.sync()
    assert (result.exit_code, result.stdout) == (1, "4 new messages, 1 failed.\n")
