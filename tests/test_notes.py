"""The field notes are well formed and can be found, and a site can add its own."""

from collections import Counter

import pytest

from corpus import notes
from kb.errors import KbError
from search.engine import open_engine
from search.reply import Request
from search.searcher import Searcher

NOTES = notes.load()
OWN = """[[note]]
id = "ledger-offline"
title = "The site's ledger is offline"
cause = "The accounting host is down."
fix = "Ask the help desk."

[[note.message]]
place = "hold reason"
text = "Prologue could not debit the ledger of {project}"
"""


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    return Searcher(open_engine(tmp_path_factory.mktemp("empty")))


def first(searcher, text):
    return searcher.search(Request(text, 1)).results[0]


def test_every_note_is_complete():
    ids = {note.id for note in NOTES}
    assert len(ids) >= 150
    for note in NOTES:
        assert note.asked and note.confirm and note.look_alikes, note.id
        assert note.manual.startswith("https://htcondor.readthedocs.io/en/latest/"), note.id
        assert set(note.see_also) <= ids - {note.id}, note.id
        assert len(note.cause + note.fix) < 1000, note.id


@pytest.mark.parametrize("topic", sorted({note.topic for note in NOTES}))
def test_a_note_is_found_first_by_each_of_its_messages(searcher, topic):
    wanted = [
        (each.text, note.id) for note in NOTES if note.topic == topic for each in note.messages
    ]
    assert [(text, first(searcher, text).id) for text, _ in wanted] == wanted


def test_no_two_notes_are_asked_for_in_the_same_words():
    phrases = Counter(phrase.lower() for note in NOTES for phrase in note.asked)
    assert [phrase for phrase, count in phrases.items() if count > 1] == []


@pytest.mark.parametrize(
    ("question", "note"),
    [
        ("job killed for using too much memory", "memory-limit-exceeded"),
        ("why is my job held", "job-held"),
        ("colector not respnding", "collector-unreachable"),
        ("pulling the docker image fails", "docker-image-not-found"),
    ],
)
def test_a_question_in_plain_words_finds_its_note(searcher, question, note):
    found = searcher.search(Request(question, 3)).results
    assert {result.id: result.confidence for result in found}[note] == "possible"


def test_a_sites_note_is_found_by_how_it_is_asked_for(tmp_path):
    (tmp_path / "site.toml").write_text(OWN.replace("cause", 'asked = ["billing outage"]\ncause'))
    searcher = Searcher(open_engine(tmp_path / "kb"), tmp_path)
    assert searcher.search(Request("is there a billing outage?")).fix == "ledger-offline"


def test_an_answer_leads_with_the_cause_and_the_fix_and_is_labelled_as_the_projects(searcher):
    found = first(searcher, "Failed to open '/a/b' as standard output: No such file (errno 2)")
    note = searcher.note("stdout-directory-missing")
    assert found.answer.text == f"{note.cause}\n\n{note.fix}"
    assert (found.kind, found.message_ids, found.date) == ("note", (), None)
    assert found.answer.why == "one of condor-kb's own field notes"


def test_a_message_cut_off_by_the_terminal_is_still_recognised(searcher):
    found = first(searcher, "Job has gone over cgroup memory limit of 512 megabytes. Last measured")
    assert "request_memory" in found.answer.text
    assert found.confidence != "weak"


def test_an_exit_status_that_no_note_names_still_gets_advice(searcher):
    found = first(searcher, "(1) Normal termination (return value 42)")
    assert (found.id, found.confidence) == ("job-exit-nonzero", "possible")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_sites_note_is_matched_like_any_other(tmp_path, encoding):
    (tmp_path / "site.toml").write_text(OWN, encoding, newline="\r\n")
    searcher = Searcher(open_engine(tmp_path / "kb"), tmp_path)
    found = first(searcher, "Error from slot1@n7: Prologue could not debit the ledger of climate")
    assert (found.id, found.confidence) == ("ledger-offline", "strong")
    assert found.answer.why == "a field note of this site"


def test_a_sites_note_replaces_the_projects_note_of_that_id(tmp_path):
    (tmp_path / "site.toml").write_text(OWN.replace("ledger-offline", NOTES[0].id))
    loaded = notes.load(tmp_path)
    assert (len(loaded), loaded[0].fix) == (len(NOTES), "Ask the help desk.")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (OWN.replace('fix = "Ask the help desk."', ""), "note ledger-offline: .*`fix`"),
        (OWN.replace("cause =", "cuase ="), "unknown field `cuase`"),
        (OWN.replace("hold reason", "hold"), r"`message\[0\].place`"),
        (OWN.replace("ledger-offline", "Ledger/1"), "`id`"),
        (OWN.replace("title", 'manual = "javascript:a"\ntitle'), "`manual`"),
        (OWN.replace("[[note]]", "[[notes]]"), "`notes`"),
        (OWN + OWN, "another note has this `id`"),
        (OWN.replace('down."', "down."), "line 4"),
    ],
)
def test_a_malformed_note_is_reported_with_its_file_and_field(tmp_path, text, named):
    (tmp_path / "site.toml").write_text(text)
    with pytest.raises(KbError, match=f"(?s)site.toml: .*{named}"):
        Searcher(open_engine(tmp_path / "kb"), tmp_path)
