"""What every engine must do. OpenSearch takes part when CONDOR_KB_TEST_ENGINE names a cluster."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from engine_site import (
    AGAIN,
    ARCHIVE,
    BLUE,
    FIX,
    GEARS,
    LEASE,
    PASTE,
    RED,
    THANKS,
    THREADS,
    UNDATED,
    Site,
    ids,
    mail,
    site_on,
)

from kb.errors import BadRequest, NotFound, Unavailable
from kb.identity import post_id
from search import index
from search.engine import open_engine
from search.keywords import parse
from search.profile import PROFILE
from search.query import Either, Every, Period, Phrase, Prefix, Tag, Terms
from search.searcher import Searcher

ENGINES = ["embedded", "opensearch"]
BLUE_TIME, RED_TIME = int(BLUE.date.timestamp()), int(RED.date.timestamp())
SPROCKET, RED_WORD = Phrase("text", ("sprocket",)), Phrase("text", ("red",))


@pytest.fixture(params=ENGINES)
def site(request, tmp_path):
    with site_on(request.param, tmp_path) as empty:
        yield empty


@pytest.fixture(params=ENGINES, scope="module")
def full(request, tmp_path_factory):
    """Holds the archive, and is only read."""
    with site_on(request.param, tmp_path_factory.mktemp("full")) as shared:
        shared.add(*ARCHIVE)
        yield shared


def named(profiles):
    return [PROFILE.decode(profile).id for profile in profiles]


class Interrupted(Exception):
    pass


def interrupt(*_):
    raise Interrupted


@pytest.mark.parametrize(
    ("query", "threads"),
    [
        (Terms("text", {"flywheel": 1.0, "red": 2.0, "absent": 1.0}), [UNDATED, RED]),
        (Terms("subject", {"sprocket": 1.0}), [BLUE]),
        (Terms("text", {}), []),
        (SPROCKET, [BLUE, RED]),
        (Phrase("text", ("blue", "sprocket")), [BLUE]),
        (Phrase("text", ("sprocket", "blue")), [RED]),
        (Phrase("text", ("Sprocket",)), []),  # an engine does no analysis of its own
        (Phrase("author", ("bob",)), [LEASE]),
        (Prefix("text", "sprock"), [BLUE, RED]),
        (Prefix("text", "sp.*"), []),
        (Tag("list", "help-desk"), [AGAIN]),
        (Tag("list", "help"), []),
        (Period(BLUE_TIME, RED_TIME), [BLUE]),
        (Period(BLUE_TIME + 1, RED_TIME + 1), [RED]),
        (Period(None, BLUE_TIME), [UNDATED, LEASE]),
        (Period(RED_TIME, None), [RED, AGAIN, *GEARS]),
        (Period(RED_TIME, BLUE_TIME), []),
        (Either((RED_WORD, Tag("list", "help-desk"))), [RED, AGAIN]),
        (Either(()), []),
        (Either((Terms("text", {}), RED_WORD)), [RED]),
        (Every(), THREADS),
        (Every((SPROCKET, RED_WORD)), [RED]),
        (Every((SPROCKET,), (Period(None, RED_TIME),)), [BLUE]),
        (Every(filters=(SPROCKET,)), [BLUE, RED]),
        (Every((SPROCKET,), without=(RED_WORD,)), [BLUE]),
        (Every(without=(Tag("list", "pool-users"),)), [AGAIN]),
    ],
    ids=lambda value: "" if isinstance(value, list) else repr(value),
)
def test_a_query_matches_exactly_its_threads(full, query, threads):
    view = full.searcher.view()
    total, profiles = view.page(query, 0, 100, newest_first=False)
    assert (total, sorted(named(profiles))) == (len(threads), sorted(ids(*threads)))
    assert sorted(view.candidates([(query, 100)])) == sorted(profiles)


@pytest.mark.parametrize(("weight", "best"), [(100.0, RED), (0.01, UNDATED)])
def test_weights_decide_which_candidates_are_fetched(full, weight, best):
    query = Terms("text", {"flywheel": 1.0, "red": weight})
    assert named(full.searcher.view().candidates([(query, 1)])) == ids(best)


def test_a_thread_that_several_queries_find_is_one_candidate(full):
    found = full.searcher.view().candidates([(SPROCKET, 10), (RED_WORD, 10)])
    assert sorted(named(found)) == sorted(ids(BLUE, RED))


@pytest.mark.parametrize(
    ("query", "threads"),
    [
        ("SPROCKETS", [BLUE, RED]),
        ("sprocket red", [RED]),
        ("flywheel OR red", [UNDATED, RED]),
        ("sprocket NOT red", [BLUE]),
        ("NOT list:pool-users", [AGAIN]),
        ("(flywheel OR sprocket) AND NOT (red OR seen)", [BLUE]),
        ('"blue sprocket"', [BLUE]),
        ("sprock*", [BLUE, RED]),
        ("frobnicato*", [LEASE, AGAIN]),
        ("subject:refuse*", [LEASE]),
        ("café*", [BLUE]),
        ("cafe", [BLUE]),
        ("“blue sprocket”", [BLUE]),
        ("„blue sprocket“", [BLUE]),
        ("«blue sprocket»", [BLUE]),
        ('sprocket "-red"', [RED]),
        ("sprocket --red", [RED]),
        ("ERROR: frobnicator", [LEASE, AGAIN]),
        ('"ERROR:frobnicator"', [LEASE, AGAIN]),
        ("sprocket ANDMAYBE red", []),  # a word like any other
        ("author:bob", [LEASE]),
        ("version:8.x", [LEASE]),
        ("subject:sprocket", [BLUE]),
        ('from:"Bob Sample"', [LEASE]),
        ("date:2016", [BLUE, RED]),
        ("date:2016-02", [RED]),
        ("date:[2015 TO 2016-01]", [LEASE, BLUE]),
        ("date:>2019", GEARS),
        ("date:<2016", [LEASE]),
        ("status:solved", [LEASE]),
        ("version:8.8", [LEASE]),
        ("version:9", [AGAIN]),
        ("list:Help-Desk frobnicator", [AGAIN]),
        ("nowhere", []),
        pytest.param("(red " * 20 + ")" * 20, [RED], id="deepest"),
        pytest.param("j* " * 333, [], id="longest"),
        pytest.param("lyi* " * 200, [], id="most clauses"),
    ],
)
def test_keywords_find_exactly_their_threads(full, query, threads):
    assert sorted(full.keywords(query)) == sorted(ids(*threads))


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ('"blue sprocket', "quotation mark is not closed"),
        ("(blue", "parentheses"),
        ("blue OR", "OR lacks a word"),
        ("colour:blue", "no field colour:"),
        ("status:done", "solved, answered, unanswered"),
        ("date:March", "write 2015, 2015-03"),
        ("date:[2016 TO 2014]", "wrong order"),
        ("subject:[a TO b]", "only date: takes a range"),
        ("?!", "no words"),
        ("“blue sprocket", "quotation mark is not closed"),
        ("shadow -exception", 'NOT exception to leave it out, or "-exception" to search'),
        ("shadow –exception", "NOT exception"),
        ("shadow !exception", "NOT exception"),
        ("condor_shadow -exception", "NOT exception"),
        ("(-status:solved)", "NOT status:solved"),
        ('sprocket -"not red"', "to leave it out"),
        ("subject: shadow", "subject: needs its value next, with no space"),
        ("date:>", "date:> needs its value"),
        ("(date:>= 2019)", "date:>= needs its value"),
        ("blue Status:", "Status: needs its value"),
        ("date>2019", "date needs a colon"),
        ("ERROR:shadow", "no field ERROR:"),
        ("text:shadow", "no field text:"),
        ("month:march", "no field month:"),
        ("version:latest", "write 8, 8.8 or 8.8.5"),
        ("list:pool*", "a whole name"),
        ("*rocket", "can only end a plain word"),
        ("blue-spro*", "can only end a plain word"),
    ],
)
def test_a_slip_in_keywords_is_explained(full, query, advice):
    with pytest.raises(BadRequest, match=advice):
        full.keywords(query)


def test_every_beginning_of_a_word_finds_it(site):
    words = "configuration authentication policies running availability initialization"
    words += " successfully dependencies held résumés"
    site.add(mail("words", "2016-01-05", "Words", words))
    starts = [word[:end] for word in words.split() for end in range(2, len(word) + 1)]
    assert [start for start in starts if len(site.keywords(f"{start}*")) != 1] == []
    assert site.keywords("configurx* OR runway* OR heldx*") == []


@pytest.mark.parametrize("command", ["condor_q -hold", "condor_q 12 -af Owner -hold"])
def test_a_minus_after_a_command_is_its_option(command):
    assert parse(command) == parse(command.replace("-", ""))


def test_the_first_keyword_query_of_a_new_install_warns_of_nothing(tmp_path):
    code = "from search.keywords import parse; parse('\"a b\" OR c* date:>2019')"
    uncompiled = ["-X", f"pycache_prefix={tmp_path}", "-W", "error"]
    done = subprocess.run([sys.executable, *uncompiled, "-c", code], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_list_is_found_by_its_old_name():
    assert parse("list:Condor-users")[0] == parse("list:htcondor-users")[0]


def test_a_keyword_in_a_reply_is_shown_in_the_excerpt(full):
    (result,) = full.searcher.keywords("zanzibar").results
    assert "rebuild the zanzibar cache" in result.excerpt


def test_pages_of_equal_scores_hold_each_thread_once(full):
    pages = [full.searcher.keywords("teeth", offset=at, limit=5) for at in (0, 5, 10, 9995)]
    assert [(page.total, len(page.results)) for page in pages] == [(12, n) for n in (5, 5, 2, 0)]
    assert sorted(r.id for page in pages for r in page.results) == sorted(ids(*GEARS))


def test_newest_first_puts_undated_threads_last(full):
    found = full.keywords("sprocket OR flywheel OR frobnicator", newest_first=True)
    assert found == ids(AGAIN, RED, BLUE, LEASE, UNDATED)


def test_a_paste_finds_its_threads_and_the_answer(full):
    found = {result.id: result for result in full.search(PASTE)[:2]}
    assert set(found) == set(ids(LEASE, AGAIN))
    assert found[post_id(LEASE)].answer.message_id == FIX.message_id
    assert "n1.example.org" in found[post_id(LEASE)].matched_lines[0].match


def test_a_paste_of_unknown_words_finds_no_thread(full):
    assert full.search("xylophone") == ()


@pytest.mark.parametrize(("second", "kept"), [(0, False), (1, True)])
def test_before_keeps_threads_begun_strictly_earlier(full, second, kept):
    before = datetime(2019, 7, 1, 0, 0, second, tzinfo=UTC).isoformat()
    found = [result.id for result in full.search(PASTE, before=before)]
    assert post_id(LEASE) in found
    assert (post_id(AGAIN) in found) == kept


def test_a_search_can_keep_to_one_list(full):
    assert [result.id for result in full.search(PASTE, list_name="Help-Desk")] == ids(AGAIN)


def test_threads_are_counted(full):
    assert full.searcher.size() == 17
    assert full.searcher.counts("list") == {"help-desk": 1, "pool-users": 16}
    assert full.searcher.counts("status") == {"solved": 1, "unanswered": 16}
    months = {"2015-03": 1, "2016-01": 1, "2016-02": 1, "2019-07": 1, "2020-05": 12}
    assert full.searcher.counts("month") == months


def test_an_error_in_two_threads_recurs(full):
    (error,) = full.searcher.recurring()
    assert "ledger is corrupt" in error.signature
    assert (error.threads, error.years, error.best.id) == (2, {2015: 1, 2019: 1}, post_id(LEASE))
    assert full.keywords(f"recurring:{error.id}") == ids(AGAIN, LEASE)
    with pytest.raises(NotFound):
        full.searcher.recurring_error("nothing")


@pytest.mark.parametrize("post", [LEASE, THANKS], ids=["first", "last"])
def test_any_posts_id_gives_its_whole_thread(full, post):
    thread = full.searcher.thread(post_id(post))
    assert [post.message for post in thread.posts] == [LEASE, FIX, THANKS]


@pytest.mark.parametrize("name", ["nothing", "", "*", "#state", "../_search"])
def test_an_unknown_id_is_not_found(full, name):
    with pytest.raises(NotFound):
        full.searcher.thread(name)


def test_a_missing_index_is_an_empty_one(site):
    assert (site.searcher.size(), site.search(PASTE), site.keywords("gear")) == (0, (), [])


def test_a_view_is_kept_until_new_mail_comes(site):
    site.add(LEASE)
    view = site.searcher.view()
    index.refresh(site.db, site.engine)
    assert site.searcher.view() is view
    site.add(AGAIN)
    assert site.searcher.view() is not view
    assert site.searcher.size() == 2


def test_an_old_id_leads_to_the_merged_thread(site):
    late = mail("late", "2015-04-01", "Re: Cogs", "And the cog?\n", to=["fix"])
    site.add(LEASE, late)
    assert site.keywords("cog") == ids(late)
    site.add(FIX)
    assert (site.searcher.size(), site.keywords("cog")) == (1, ids(LEASE))
    assert site.searcher.thread(post_id(late)).id == post_id(LEASE)


def test_a_thread_that_merged_before_it_was_indexed_is_no_fault(site):
    site.add(LEASE)
    site.store(THANKS)
    site.add(FIX)
    assert site.searcher.size() == 1


def test_updates_give_the_index_that_a_rebuild_gives(site):
    def contents():
        view = site.searcher.view()
        profiles = view.page(Every(), 0, 100, newest_first=True)[1]
        return view.state.statistics, profiles, site.search(PASTE), site.searcher.recurring()

    for batch in ([THANKS, BLUE], [LEASE, *GEARS], [FIX, AGAIN], ARCHIVE):
        site.add(*batch)
    updated = contents()
    site.rebuild()
    assert contents() == updated


def test_the_old_index_serves_until_the_new_one_is_whole(site):
    site.add(LEASE)
    old = site.searcher.view()
    site.store(AGAIN)
    sizes = []
    site.rebuild(lambda done, total: sizes.append(site.searcher.size()))
    assert (sizes, site.searcher.size()) == ([1], 2)
    assert old.page(Tag("status", "unanswered"), 0, 1, newest_first=False)[0] >= 1


def test_no_search_fails_during_rebuilds(site):
    site.add(*ARCHIVE)
    expected = site.search(PASTE)
    with ThreadPoolExecutor(1) as pool:
        rebuilds = [pool.submit(site.rebuild) for _ in range(5)]
        while not rebuilds[-1].done():
            assert site.search(PASTE) == expected
    assert [rebuild.exception() for rebuild in rebuilds] == [None] * 5


@pytest.mark.parametrize("fresh", [False, True], ids=["update", "rebuild"])
def test_the_next_command_mends_an_interrupted_run(site, fresh):
    site.add(LEASE)
    site.store(AGAIN)
    with pytest.raises(Interrupted):
        site.rebuild(interrupt) if fresh else index.refresh(site.db, site.engine, interrupt)
    assert site.searcher.size() == 1
    index.catch_up(site.db, site.engine)
    assert site.searcher.size() == 2


def test_an_index_from_another_version_is_refused_and_then_rebuilt(site, monkeypatch):
    site.add(LEASE)
    monkeypatch.setattr(index, "version", lambda: "next")
    with pytest.raises(Unavailable, match="another version"):
        site.searcher.size()
    index.catch_up(site.db, site.engine)
    assert site.searcher.size() == 1


def test_a_removed_reply_is_gone_from_search_and_its_thread(site):
    site.add(*ARCHIVE)
    assert site.run("remove", FIX.message_id).exit_code == 0
    site.add(FIX)
    assert site.keywords("zanzibar") == []
    assert "zanzibar" not in repr((site.search(PASTE), site.searcher.thread(post_id(LEASE))))


def test_a_removed_questions_id_leads_to_what_is_left(site):
    site.add(*ARCHIVE)
    assert site.run("remove", LEASE.message_id).exit_code == 0
    assert [post.id for post in site.searcher.thread(post_id(LEASE)).posts] == ids(FIX, THANKS)


@pytest.mark.parametrize("files", ["*/meta.json", "*/*.store", "*/*.term", "*/*.statistics"])
def test_reindex_mends_a_damaged_embedded_index(tmp_path, files):
    site = Site(tmp_path, None)
    site.add(*ARCHIVE)
    for file in (site.db / "index").glob(files):
        file.write_bytes(b"damaged")
    with pytest.raises(Unavailable, match="reindex"):
        site.search(PASTE)
    assert site.run("reindex").exit_code == 0
    assert Searcher(open_engine(site.db)).size() == len(THREADS)
    assert {result.id for result in site.search(PASTE)[:2]} == set(ids(LEASE, AGAIN))


def test_errors_that_always_come_together_recur_as_one(site):
    log = "ERROR: the gear journal is corrupt\n\nFATAL: spindle refused to mount the flywheel"
    site.add(*(mail(f"m{n}", f"201{n}-01-01", f"Trouble {n}", log) for n in range(3)))
    assert [error.threads for error in site.searcher.recurring()] == [3]
