"""search, show, explain and export, as a user calls them."""

import bz2
import gzip
import json
import lzma
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from mailboxes import box, mail, save

from cli.main import main
from search.reply import PASTE_LIMIT

LOG = Path(__file__).parent / "fixtures" / "solved" / "paste.log"
PASTE = LOG.read_text()
SUBJECT = "Widget daemon stops over its ledger"
HELD = (
    "Failed to open '/home/eve/out/7.out' as standard output: No such file or directory (errno 2)"
)


@pytest.fixture
def kb(solved_db):
    def run(*args, input=b"", status=0):
        env = {"CONDOR_KB_DB": str(solved_db)}
        done = CliRunner().invoke(main, list(map(str, args)), input, env, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


def replies(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def results(done):
    (reply,) = replies(done)
    return reply["results"]


def test_a_reply_has_the_contracts_fields(kb):
    first = results(kb("search", "--json", "--file", LOG))[0]
    assert first["subject"].endswith(SUBJECT)
    assert (first["kind"], first["status"]) == ("thread", "solved")
    assert first["date"] == "2015-03-02T09:00:00+00:00"
    assert first["message_ids"] == [f"{n}@example.org" for n in ("question", "answer", "thanks")]
    assert first["answer"]["message_id"] == "answer@example.org"
    assert "n9.example.net" in first["matched_lines"][0]["query"]
    assert "n1.example.org" in first["matched_lines"][0]["match"]


def test_the_diagnosis_gives_the_fix_its_source_and_the_line_that_matched(kb):
    text = " ".join(kb("search", input=PASTE).stdout.split())
    assert f"fix: {SUBJECT}" in text
    assert "a reply by Bob Example (solved, 2015-03-02, HTCondor 8.2.7)" in text
    assert "Set this in the configuration and restart: REBUILD_LEDGER = " in text
    assert "n9.example.net" in text.partition("Your line")[2].partition("Matched")[0]


def test_a_fresh_install_answers_from_notes_and_creates_nothing(kb, tmp_path):
    text = kb("search", "--db", tmp_path / "no kb", HELD).stdout
    assert f"condor-kb show --db '{tmp_path}/no kb' stdout-directory-missing" in text
    assert "errno 2 (ENOENT)" in text
    assert list(tmp_path.iterdir()) == []


def test_a_weak_match_is_not_presented_as_the_fix(kb):
    search = ("search", "--only", "threads", "Which widget should I buy for my aunt?")
    assert [result["confidence"] for result in results(kb(*search, "--json"))] == ["weak"]
    text = kb(*search).stdout
    assert "Weak matches" in text
    assert "fix" not in text


def test_no_match_without_mail_says_how_to_fetch_it(kb, tmp_path):
    assert "condor-kb sync" in kb("search", "--db", tmp_path, "a lovely picnic").stderr
    assert kb("search", "a lovely picnic").stderr == ""


def test_words_a_dash_a_pipe_and_a_file_give_the_same_reply(kb, tmp_path):
    search = ("search", "--json", "--before", "2025-01-01")
    file = save(tmp_path / "StarterLog.slot1", HELD)
    expected = results(kb(*search, HELD))
    assert expected[0]["id"] == "stdout-directory-missing"
    assert results(kb(*search, *HELD.split())) == expected
    assert results(kb(*search, "-", input=HELD)) == expected
    assert results(kb(*search, input=HELD)) == expected
    assert results(kb(*search, "--file", file)) == expected
    named = kb(*search, file)
    assert (results(named), named.stderr) == (expected, f"Reading {file}, as with --file.\n")


def test_several_files_are_one_paste(kb, tmp_path):
    found = results(kb("search", "--json", "--file", LOG, "--file", save(tmp_path / "a", HELD)))
    assert {"thread", "note"} == {result["kind"] for result in found if result["matched_lines"]}


@pytest.mark.parametrize(
    "name",
    [
        "StarterLog.slot9",
        "/absent/log/condor/StarterLog.slot1",
        "/absent/messages",
        "~/absent/output",
        "runs/a=1/job.err.2",
        "_condor_stderr",
        r"C:\condor\log\StarterLog",
    ],
)
def test_the_name_of_a_missing_log_is_pointed_out(kb, name):
    note = f"There is no file {name}, so its name is taken as the text.\n"
    assert kb("search", "--json", name).stderr == note
    assert kb("search", "--json", LOG, name).stderr == note


@pytest.mark.parametrize("text", ["Input/output", "/bin/sh: bad interpreter", "SECMAN:2007"])
def test_an_error_is_not_taken_for_the_name_of_a_file(kb, text):
    assert kb("search", "--json", text).stderr == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(kb, tmp_path, encoding):
    line = HELD.replace("eve", "zoë")
    file = save(tmp_path / "saved", f"{line}\r\n".encode(encoding))
    assert results(kb("search", "--json", "--file", file))[0]["matched_lines"][0]["query"] == line


def test_an_argument_in_another_encoding_is_read(kb):
    first = results(kb("search", "--json", HELD.replace("eve", "zo\udceb")))[0]
    assert "/home/zoë/" in first["matched_lines"][0]["query"]


@pytest.mark.parametrize("words", [["-- Schedd: ap.example.org\n" + HELD], ["-hold", HELD]])
def test_text_may_begin_with_a_dash(kb, words):
    assert results(kb("search", *words, "--json"))[0]["id"] == "stdout-directory-missing"


@pytest.mark.parametrize(
    ("options", "threads"),
    [
        ("--only threads", 1),
        ("--only NOTES", 0),
        ("--before 2015-03-02T09:00:01Z", 1),
        ("--before 2015-03-02T09:00:00Z", 0),
        ("--list pool-users", 1),
        ("--list other", 0),
    ],
)
def test_options_narrow_the_threads(kb, options, threads):
    found = results(kb("search", "--json", *options.split(), input=PASTE))
    assert [result["kind"] for result in found].count("thread") == threads


def test_limit_lists_that_many_results(kb):
    search = ("search", "--only", "notes", "--limit", 7, HELD)
    found, text = results(kb(*search, "--json")), kb(*search).stdout
    assert len(found) == 7
    assert all(result["id"] in text for result in found)


def test_a_sites_notes_are_searched_and_shown(kb, tmp_path):
    note = """[[note]]
        id = "gizmo"
        title = "The gizmo is jammed"
        cause = "Dust."
        fix = "Ring the porter."
        message = [{place = "job output", text = "ERROR: gizmo tray jammed on sprocket feed"}]"""
    save(tmp_path / "site.toml", note)
    found = kb("search", "--notes", tmp_path, "ERROR: gizmo tray jammed on sprocket feed")
    assert "Ring the porter." in found.stdout
    assert "A field note of this site" in kb("show", "--notes", tmp_path, "gizmo").stdout


@pytest.mark.parametrize(
    ("call", "status", "cause"),
    [
        ("serch x", 2, "'search'"),
        ("search", 2, "standard input is empty"),
        ("search --jsno x", 2, "--jsno"),
        ("search -json x", 2, "Write --json"),
        ("search --limit 0 x", 2, "--limit"),
        ("search --before Tuesday x", 2, "ISO 8601"),
        ("search --before Tuesday --batch -", 2, "ISO 8601"),
        ("search x --file y", 2, "not both"),
        ("search x --batch y", 2, "--batch takes no TEXT"),
        ("search x --page 2", 2, "--page needs --query"),
        ("search --query x --before 2020-01-01", 2, "date:"),
        ("search --query (x", 2, "parentheses"),
        ("search --file absent", 1, "absent: No such file or directory"),
        ("search --batch absent", 1, "absent: No such file or directory"),
        ("search --file .", 1, ".: Is a directory"),
        ("search --notes absent x", 1, "absent"),
        ("show absent", 1, "no thread or note has the id absent"),
        ("show /", 2, "ID is empty"),
    ],
)
def test_a_fault_is_one_line_that_names_its_cause(kb, call, status, cause):
    done = kb(*call.split(), status=status)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: ")
    assert cause in line
    assert done.stdout == ""


@pytest.mark.parametrize("call", ["search x", "show x", "export"])
def test_a_damaged_store_is_one_line(kb, tmp_path, call):
    save(tmp_path / "store.sqlite", "not a database " * 100)
    (line,) = kb(*call.split(), "--db", tmp_path, status=1).stderr.splitlines()
    assert "store.sqlite" in line


def test_a_paste_past_the_limit_is_refused(kb):
    assert "16 MB" in kb("search", input=b"x" * (PASTE_LIMIT + 1), status=1).stderr


def test_an_endless_file_is_refused_without_reading_it_all(kb):
    assert "16 MB" in kb("search", "--file", "/dev/zero", status=1).stderr


@pytest.mark.parametrize("call", ["search", "explain", "search --batch -"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(PASTE.encode()), "is compressed; unpack it first, as with zcat"),
        (bz2.compress(PASTE.encode()), "is compressed or an archive; unpack it first"),
        (lzma.compress(PASTE.encode()), "is compressed or an archive; unpack it first"),
        (b"\x89PNG\r\n\x1a\n", "is a picture; copy the text itself"),
        (b"%PDF-1.7\n", "is not plain text"),
    ],
    ids=["gzip", "bzip2", "xz", "png", "pdf"],
)
def test_a_file_that_is_not_text_is_refused(kb, call, data, cause):
    assert kb(*call.split(), input=data, status=1).stderr == f"Error: standard input {cause}\n"


def test_a_log_that_a_crash_has_damaged_is_still_searched(kb):
    damaged = b"\0" * 4096 + b"\x01\x02\n" + HELD.encode()
    assert results(kb("search", "--json", input=damaged))[0]["id"] == "stdout-directory-missing"


def test_no_command_takes_text_without_decoding_it():
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    raw = {param.name for each in commands for param in each.params if param.type is click.STRING}
    assert raw == {"words"}  # they may name files, so cli.paste decodes them


def test_a_bad_line_in_a_batch_keeps_its_place(kb):
    lines = [json.dumps({"text": HELD}), "", "{broken", '{"text": 5}', "[]", "{}"]
    lines += ['{"text": "x", "before": "soon"}', json.dumps({"text": PASTE, "label": 1})]
    done = kb("search", "--batch", "-", "--limit", 1, input="\n".join(lines), status=1)
    first, *bad, last = replies(done)
    assert [result["id"] for result in first["results"]] == ["stdout-directory-missing"]
    assert [(each["line"], each["results"]) for each in bad] == [(n, []) for n in range(3, 8)]
    assert last["results"][0]["kind"] == "thread"
    assert [line.split(":")[1] for line in done.stderr.splitlines()] == [
        f" line {n}" for n in range(3, 8)
    ]


def test_a_batch_line_outranks_the_options_and_may_be_empty(kb):
    asked = [{"before": "2016-01-01"}, {"before": None}, {"text": " "}]
    lines = "".join(json.dumps({"text": PASTE} | fields) + "\r\n" for fields in asked)
    scope = ("--only", "threads", "--before", "2010-01-01")
    done = kb("search", "--batch", "-", *scope, input=lines.encode("utf-16"))
    assert [len(reply["results"]) for reply in replies(done)] == [1, 0, 0]


def test_keyword_search_pages_through_every_match(kb, tmp_path):
    gears = box(*(mail(n, Subject=f"[gears] Gear {n}") for n in range(5)))
    kb("ingest", "--db", tmp_path / "kb", save(tmp_path / "mail", gears))
    query = ("search", "--db", tmp_path / "kb", "--query", "subject:gear", "--limit", 2)
    pages = [results(kb(*query, "--json", "--page", n)) for n in (1, 2, 3)]
    assert sorted(r["subject"][-1] for page in pages for r in page) == list("01234")
    second = kb(*query, "--page", 2).stdout
    assert second.startswith("5 threads, showing 3 to 4\n")
    assert second.endswith("Next page: --page 3\n")
    assert kb(*query, "--page", 4).stdout == "There is no page 4; the last is 3.\n"
    assert len(results(kb(*query, "--json", "--list", "gears"))) == 2
    assert kb(*query, "--list", "other").stdout == "No thread matches.\n"


def test_export_and_show_give_the_same_record_by_any_id_or_link(kb):
    (record,) = replies(kb("export"))
    assert record["answers"] == ["answer@example.org"]
    assert record["problem"]["versions"] == ["8.2.7"]
    link = f"https://help.example.org/kb/thread/{record['id']}#x"
    for id in (record["id"], record["id"].upper(), record["messages"][2]["id"], link):
        assert replies(kb("show", "--json", id)) == [record]


def test_a_missing_knowledge_base_exports_nothing(kb, tmp_path):
    assert kb("export", "--db", tmp_path / "absent").output == ""


def test_show_marks_the_answer_and_folds_quotes_and_signatures(kb):
    id = replies(kb("export"))[0]["id"]
    text, full = kb("show", id).stdout, kb("show", "--full", id).stdout
    assert "[2] Bob Example, 2015-03-02 - the likely answer\n" in text
    assert "[6 quoted lines" in text
    for folded in ("> What can I do?", "Department of Fiction"):
        assert folded in full
        assert folded not in text


def test_show_labels_a_note_as_the_projects_own(kb):
    text = kb("show", "stdout-directory-missing").stdout
    assert "A field note of condor-kb" in text
    assert "\nManual\n  https://htcondor.readthedocs.io/" in text


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("hold 13 2", ["TransferInputError", "ENOENT"]),
        ("-1073741819", ["STATUS_ACCESS_VIOLATION"]),
        ("-", ["ENOENT"]),
        ("picnic", []),
    ],
)
def test_explain_decodes_a_question_or_a_paste(kb, words, names):
    (reply,) = replies(kb("explain", "--json", *words.split(), input=HELD))
    assert [code["name"] for code in reply["codes"]] == names
    text = kb("explain", *words.split(), input=HELD).stdout
    assert all(f"({name})\n" in text for name in names)
