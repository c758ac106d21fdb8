import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailboxes import held, save, take

from ingest import copied

SUBJECT = "[Condor-users] Job goes on hold"
POST = f'{SUBJECT}\n\n["Example, Ann" <ann@xxxxxxxxxxx>]\n\nHéllo,\n\n  it fails.\n'


def test_a_post_has_a_subject_an_author_and_a_body():
    post = copied.read(POST)
    assert (post.subject, post.author, post.date) == (SUBJECT, "Example, Ann", None)
    assert post.text == "Héllo,\n\n  it fails."


def test_chrome_is_dropped_and_the_title_completes_a_cut_subject():
    post = copied.read(
        "[Condor-users] Job goes\n\nMailing List Archives Public Access\tUW Madison Computer"
        f" Sciences Department\n\nIt fails.\n\nMailing List Archives\n\nPublic Access\n\n{SUBJECT}"
    )
    assert (post.subject, post.author, post.text) == (SUBJECT, "", "It fails.")


def test_a_whole_page_gives_its_headers_and_loses_its_links():
    post = copied.read(
        f"[Date Prev][Date Next][Thread Index]\n{SUBJECT}\n\n"
        "    Date: Mon, 5 Jan 2015 10:00:00 +0000\n    From: Ann <ann@xxxxxxxxxxx>\n"
        f"    Subject: {SUBJECT}\n\nIt fails.\n\n    Prev by Date: Other\n    Next by Date: Other\n"
    )
    assert (post.author, post.date.year, post.text) == ("Ann", 2015, "It fails.")


@pytest.mark.parametrize(
    "text",
    [
        "01/05 10:00:00 ERROR: no such file\n01/05 10:00:01 exiting\n",
        "[INFO] starting\n[ERROR] it failed\n",
        "[ann@node1 ~]$ condor_q\n\n-- Schedd: node1\n",
        "[pool-1-thread-1] starting\n\nok\n",
        "Shopping\n\nmilk\n",
        "",
    ],
)
def test_other_text_is_no_post(text):
    assert copied.read(text) is None


def test_a_post_is_one_message_however_it_was_saved(tmp_path):
    forms = [POST.encode(codec) for codec in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    forms.append(f"\n\n{POST}\n".replace("\n", "\r\n"))
    forms.append(POST.replace("é", "e\u0301"))
    report = take(tmp_path / "kb", *(save(tmp_path / f"{n}", form) for n, form in enumerate(forms)))
    assert (report.new, report.known) == (1, 5)
    assert [post.list_name for post in held(tmp_path / "kb").values()] == ["htcondor-users"]


@settings(derandomize=True, max_examples=100)
@given(st.text("ab <>@[]:\n"))
def test_a_body_is_kept_whole(body):
    assert copied.read(f"{POST}{body}").text == f"Héllo,\n\n  it fails.\n{body}".rstrip()
