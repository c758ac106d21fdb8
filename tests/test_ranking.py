"""What comes first for a paste, and how sure the reply says it is."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailboxes import mail, save, take

from search import index
from search.engine import open_engine
from search.reply import Request
from search.searcher import Searcher

NOW = "2025-06-02T00:00:00Z"
DENIED = "Failed to open '{}' as standard output: Permission denied (errno 13)"
MISSING = "Failed to open '{}' as standard output: No such file or directory (errno 2)"
LEDGER = "ERROR: ledger checksum differs from its journal in {}"
ROUTINE = """03/14 09:26:53 (pid:9) ** condor_starter (CONDOR_STARTER) STARTING UP
03/14 09:26:53 (pid:9) Starting a VANILLA universe job with ID: 52.0
03/14 09:26:53 (pid:9) Renice expr "0" evaluated to 0
03/14 09:26:53 (pid:9) Failed to open '.update.ad' to read update ad: No such file or directory (2).
"""
ENDING = "\n03/14 09:26:54 Failed to start job, exiting\n03/14 09:26:54 ShutdownFast all jobs.\n"
EXITED = "The STARTD (pid {}) exited with status 4"
OLD_MEMORY = "Job has gone over memory limit of 128 megabytes. Peak usage: 300 megabytes."


def ask(name, year, subject, body):
    return name, year, body, {"Subject": subject}


def reply(name, year, subject, body, to, sender="Bob Example <bob@example.org>"):
    headers = {"Subject": f"Re: {subject}", "In_Reply_To": f"<{to}@example.org>", "From": sender}
    return name, year, body, headers


MAIL = [
    ask("denied", 2007, "Odd failures", f"With condor 6.8.2:\n\n{DENIED.format('/w/a.out')}"),
    ask(
        "missing", 2006, "Grid trouble", f"{ROUTINE}03/14 09:26:54 {MISSING.format('/g/o')}{ENDING}"
    ),
    ask("old", 2004, "Help", f"It stops.\n\n{LEDGER.format('/var/a')}"),
    ask("new", 2025, "Ledger and journal questions", "I wonder how the ledger and journal work."),
    ask("open", 2015, "Quota", "ERROR: quota server refused the lease renewal ticket"),
    ask("closed", 2015, "Quota", "ERROR: quota server refused the lease renewal ticket"),
    reply("fix", 2015, "Quota", "Restart the quota server, then set LEASE_GRACE = 60.", "closed"),
    reply(
        "thanks", 2015, "Quota", "Thanks, that fixed it!", "closed", "Ann Example <ann@example.org>"
    ),
    ask("vague", 2012, "Too many inputs", "ERROR 4: a.dat: No such file or directory"),
    ask("daemon", 2014, "Ports", f"03/14 09:26:54 {EXITED.format(71)}"),
    reply("port", 2014, "Ports", "Stop the other program that holds the port.", "daemon"),
    ask("memory", 2013, "Held", f"My job is held:\n\n{OLD_MEMORY}"),
    ask("flock", 2019, "Flocking between two pools", "How do we let jobs flock to another pool?"),
    reply(
        "quoter",
        2010,
        "Scripts",
        "On Monday, Cy wrote:\n> Set RUN_SCRIPTS_AS_BINARIES there.\n"
        "> 03/14 09:26:54 ERROR: wrapper registry lacks a handler for scripts\n\nNo luck.",
        "lost",
    ),
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranking")
    for n, (name, year, body, headers) in enumerate(MAIL):
        text = mail(name, body, Date=f"1 Jun {year} 10:{n:02}:00 +0000", **headers)
        save(folder / "mail" / f"{name}.eml", text)
    take(folder / "kb", folder / "mail")
    index.refresh(folder / "kb", open_engine(folder / "kb"))
    return Searcher(open_engine(folder / "kb"))


def search(searcher, text, only=None):
    return searcher.search(Request(text, only=only, before=NOW))


def name(result):
    return result.message_ids[0].partition("@")[0] if result.message_ids else result.id


def test_the_errno_decides_whatever_boilerplate_surrounds_it(searcher):
    for error, thread in ((DENIED, "denied"), (MISSING, "missing")):
        bare = error.format("C:\\other\\place.txt")
        for text in (bare, f"{ROUTINE * 5}03/14 09:26:54 {bare}{ENDING}"):
            best = search(searcher, text).results[0]
            assert (name(best), best.confidence) == (thread, "strong")
            assert bare in best.matched_lines[0].query


def test_another_errno_is_never_a_strong_match(searcher):
    text = "Failed to open '/a' as standard output: Too many links (errno 31)"
    assert "strong" not in [r.confidence for r in search(searcher, text, "threads").results]


def test_a_note_stands_beside_its_thread_and_gives_the_fix(searcher):
    found = search(searcher, MISSING.format("/x/y"))
    assert [name(result) for result in found.results[:2]] == ["missing", "stdout-directory-missing"]
    assert (found.verdict, found.fix) == ("found", "stdout-directory-missing")


@pytest.mark.parametrize("around", ["{}", "Ledger and journal\nI get this and I wonder why:\n\n{}"])
def test_an_old_thread_with_the_error_beats_a_new_one_without_it(searcher, around):
    found = search(searcher, around.format(LEDGER.format("/srv/b")), "threads")
    assert [name(result) for result in found.results[:2]] == ["old", "new"]


def test_among_equal_matches_the_solved_thread_comes_first(searcher):
    found = search(searcher, "ERROR: quota server refused the lease renewal ticket", "threads")
    assert [name(result) for result in found.results[:2]] == ["closed", "open"]
    assert "LEASE_GRACE = 60" in found.lead.answer.text


def test_a_notes_other_wording_finds_an_old_thread_from_a_modern_log(searcher):
    found = search(searcher, "Error from slot1@n: memory usage exceeded request_memory", "threads")
    assert name(found.results[0]) == "memory"
    assert found.results[0].matched_lines[0].match == OLD_MEMORY


def test_text_that_survives_only_in_a_quote_is_found_and_marked(searcher):
    assert name(search(searcher, "RUN_SCRIPTS_AS_BINARIES").results[0]) == "quoter"
    best = search(searcher, "ERROR: wrapper registry lacks a handler for scripts").results[0]
    assert (name(best), best.matched_lines[0].quoted) == ("quoter", True)


@pytest.mark.parametrize("text", ["how to flock jobs to another pool", "flcoking", "Flockking"])
def test_plain_words_and_a_misspelt_word_find_their_thread(searcher, text):
    assert name(search(searcher, text, "threads").results[0]) == "flock"


def test_a_thread_far_older_than_the_paste_is_flagged(searcher):
    def outdated(version):
        text = f"$CondorVersion: {version} $\n{DENIED.format('/a')}"
        best = search(searcher, text, "threads").results[0]
        return best.version, best.outdated

    assert outdated("24.0.1") == ("6.8.2", True)
    assert outdated("7.0.5") == ("6.8.2", False)


@pytest.mark.parametrize(
    "text",
    [
        "My sourdough failed to rise and I do not know why.",
        "ERROR: flux capacitor lost its tachyons",
    ],
)
def test_with_nothing_good_the_reply_says_so(searcher, text):
    found = search(searcher, text)
    assert (found.verdict, found.fix) == ("unknown", None)


def test_a_healthy_log_is_called_healthy_and_its_alarming_line_harmless(searcher):
    found = search(searcher, ROUTINE + "03/14 09:27:00 (pid:9) Process exited, pid=10, status=0")
    assert (found.summary, found.errors) == ("Nothing here looks like a failure.", ())
    assert [".update.ad" in line for line in found.harmless] == [True]
    assert {result.confidence for result in found.results} <= {"weak"}


def test_a_thousand_held_jobs_are_grouped_by_their_errors(searcher):
    reasons = [DENIED] * 6 + [MISSING] * 3 + [LEDGER.removeprefix("ERROR: ")]
    rows = (
        f" {n}.0  user{'abc'[n % 3]}  3/14 09:26 Error from slot{n}@n{n}: "
        + reasons[n % 10].format(f"/home/u{n}/out")
        for n in range(1000)
    )
    errors = search(searcher, "\n".join(rows), "threads").errors
    counts = {name(error.results[0]): error.count for error in errors}
    assert (len(errors), counts) == (3, {"denied": 600, "missing": 300, "old": 100})


def test_one_error_is_found_in_the_middle_of_a_long_log(searcher):
    half = "".join(f"{ROUTINE}03/14 09:26:53 Polled queue {n} of q{n:x}\n" for n in range(3000))
    found = search(searcher, f"{half}03/14 09:26:54 {LEDGER.format('/a')}\n{half}")
    assert (name(found.results[0]), found.results[0].confidence) == ("old", "strong")
    assert [error.count for error in found.errors] == [1]


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from([*'#(:"*\\/ \n>é\0', "AND ", "error ", "7"])).map("".join))
def test_any_text_is_searched_as_text(searcher, text):
    results = search(searcher, f"{text} AND (").results
    assert all(0 <= result.score <= 1 for result in results)


def test_the_words_of_an_errno_decide_as_its_number_does(searcher):
    text = "Cannot access initial working directory /a/b: "
    for reason, note in (
        ("Permission denied", "iwd-permission-denied"),
        ("No such file or directory", "iwd-missing"),
    ):
        strong = [r.id for r in search(searcher, text + reason).results if r.confidence == "strong"]
        assert strong == [note]


def test_the_bare_text_of_an_errno_is_no_strong_match_to_a_thread(searcher):
    best = search(searcher, "ERROR 4: b.txt: No such file or directory", "threads").results[0]
    assert (name(best), best.confidence) == ("vague", "possible")


def test_a_line_with_many_causes_is_no_strong_match_to_a_thread_that_had_one_of_them(searcher):
    found = search(searcher, f"05/02/25 11:00:01 {EXITED.format(5120)}")
    assert (found.verdict, found.fix) == ("unsure", "startd-exited-fatal-error")
    for results in (found.results, found.errors[0].results):
        assert {name(result): result.confidence for result in results}["daemon"] == "possible"


HOLD = """012 (12.000.000) 03/01 10:00:00 Job was held.
\tvia condor_hold (by user bob)
\tCode 1 Subcode 0
...
"""
RELEASE = """013 (12.000.000) 03/01 10:01:00 Job was released.
\tvia condor_release (by user bob)
...
"""
PAUSE = """010 (12.000.000) 03/01 10:00:00 Job was suspended.
\tNumber of processes actually suspended: 1
...
011 (12.000.000) 03/01 10:01:00 Job was unsuspended.
...
"""
CRASH = "005 (12.000.000) 03/01 11:00:00 Job terminated.\n\t(0) Abnormal termination (signal 11)\n"
QUEUE = """OWNER BATCH_NAME SUBMITTED DONE RUN IDLE HOLD TOTAL JOB_IDS
bob ID: 12 3/1 10:00 _ _ _ 50 50 12.0-49

Total for query: 50 jobs; 0 completed, 0 removed, 0 idle, {} running, {} held, 0 suspended
Total for all users: 90 jobs; 0 completed, 0 removed, 0 idle, 20 running, 70 held, 0 suspended
"""
EVICTION = """001 (12.000.000) 2024-03-01 10:00:00 Job executing on host: <10.0.0.1:9618>
...
004 (12.000.000) 2024-03-01 10:05:00 Job was evicted.
\t(0) CPU times
...
"""
BAD_IWD = """03/01 10:00:00 (12.0) (51):

Path does not exist.
He who travels without bounds
Can't locate data.

03/01 10:00:00 (12.0) (51): Cannot access initial working directory /w/a: Permission denied
"""


@pytest.mark.parametrize(
    ("text", "verdict", "fix"),
    [
        (HOLD + RELEASE + CRASH, "found", "job-segmentation-fault"),
        (PAUSE + CRASH, "found", "job-segmentation-fault"),
        (HOLD + RELEASE + HOLD, "found", "held-by-user"),
        (
            f"{HOLD}{RELEASE}{HOLD.splitlines()[0]}\n\t{OLD_MEMORY}",
            "found",
            "memory-limit-exceeded",
        ),
        (QUEUE.format(0, 50), "unsure", "job-held"),
        (QUEUE.format(50, 0), "healthy", None),
        (EVICTION * 20, "unsure", "job-evicted"),
        (BAD_IWD, "found", "iwd-permission-denied"),
        ("HoldReasonCode = 34\nHoldReasonSubCode = 102", "found", "memory-limit-exceeded"),
    ],
)
def test_the_verdict_follows_the_jobs_state(searcher, text, verdict, fix):
    found = search(searcher, text)
    assert (found.verdict, found.fix) == (verdict, fix)


def test_a_hold_with_an_unknown_reason_is_not_answered_by_asking_for_the_reason(searcher):
    found = search(searcher, f"{HOLD.splitlines()[0]}\n\tLedger refused the debit of 4 credits\n")
    assert (found.fix, found.errors[0].line) == (None, "Ledger refused the debit of 4 credits")


@pytest.mark.parametrize("text", ["03/01/24 10:00:01 No space left on device", "Permission denied"])
def test_the_bare_text_of_an_errno_is_no_strong_match_to_a_note(searcher, text):
    assert search(searcher, text).verdict != "found"
