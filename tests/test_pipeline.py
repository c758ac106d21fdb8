import gzip
import os

import pytest
from mailboxes import SEPARATOR, box, held, mail, save, shape, take

from ingest import mime, pipeline
from kb.errors import KbError
from kb.store import reading

QUESTION = mail("a", Subject="[maps] Held")
REPLY = mail("b", Subject="[maps] Held", In_Reply_To="<a@example.org>")
PAGE = """<!-- MHonArc v2.6.19 -->
<!--X-Subject: Re: [maps] Held -->
<!--X-Date: Mon, 5 Jan 2015 10:00:00 +0000 -->
<!--X-Message-Id: b@example.org -->
<!--X-Reference: a@example.org -->
<html><body><!--X-Body-of-Message--><pre>It fails.</pre><!--X-Body-of-Message-End--></body></html>
"""
JUNK = "\1\2\3 junk\n"


@pytest.fixture
def kb(tmp_path):
    return tmp_path / "kb"


@pytest.mark.parametrize(
    "content",
    [REPLY, REPLY.replace("\n", "\r\n"), REPLY.encode("utf-16"), box(REPLY), PAGE, f"\n{PAGE}"],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_formats_are_told_by_content_and_join_in_one_thread(tmp_path, kb, content, zipped):
    path = save(tmp_path / "reply.dat", content)
    if zipped:
        save(path, gzip.compress(path.read_bytes()))
    take(kb, path)
    take(kb, save(tmp_path / "question.dat", QUESTION))
    take(tmp_path / "clean", save(tmp_path / "mbox", box(QUESTION, REPLY)))
    assert shape(kb) == shape(tmp_path / "clean")
    assert (held(kb)["b"].text, held(kb)["b"].list_name) == ("It fails.", "maps")


def test_the_same_mail_in_another_format_changes_nothing(tmp_path, kb):
    take(kb, save(tmp_path / "mbox", box(QUESTION, REPLY)))
    before = shape(kb)
    report = take(kb, save(tmp_path / "page", PAGE), save(tmp_path / "eml", QUESTION))
    assert (report.new, report.known, shape(kb)) == (0, 2, before)


def test_a_maildir_is_read_with_its_subfolders_but_not_tmp(tmp_path, kb):
    for name, place in {"a": "new", "b": "cur", "c": ".Lists/cur", "d": "tmp"}.items():
        save(tmp_path / "mail" / place / f"{name}:2,S", mail(name))
    take(kb, tmp_path / "mail")
    assert set(held(kb)) == {"a", "b", "c"}


def test_a_damaged_file_in_a_maildir_is_a_failure(tmp_path, kb):
    save(tmp_path / "mail/new/1", QUESTION)
    damaged = save(tmp_path / "mail/cur/2", JUNK)
    assert [failure.source for failure in take(kb, tmp_path / "mail").failures] == [str(damaged)]


def test_a_sites_indexes_and_images_are_skipped_quietly_and_other_files_by_name(tmp_path, kb):
    save(tmp_path / "site/msg00001.html", PAGE)
    save(tmp_path / "site/threads.html", "<html><title>By thread</title></html>")
    save(tmp_path / "site/logo", b"GIF89a\0\0")
    save(tmp_path / "site/.git/x", QUESTION)
    (tmp_path / "site/loop").symlink_to(tmp_path / "site")
    other = save(tmp_path / "site/takeout.zip", b"PK\3\4")
    assert take(kb, tmp_path / "site") == pipeline.Report(new=1, skipped=[str(other)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("01/05 10:00:00 ERROR: no such file\n", "unknown format"),
        ("ERROR: no such file\nWARNING: none\n", "unknown format"),
        ("From here on, it is prose.\n", "unknown format"),
        (bytes(range(256)), "unknown format"),
        ("From: <Saved by Blink>\nSnapshot-Content-Location: x\nSubject: a\n\nb", "unknown format"),
        ("<html>Log in</html>", "unknown format"),
        ("", "empty"),
        (b"\x1f\x8bnot gzip", "gzip data is damaged"),
        (PAGE[:-60], "holds no message"),
    ],
)
def test_a_named_file_without_mail_fails_and_the_rest_is_read(tmp_path, kb, content, cause):
    report = take(kb, save(tmp_path / "x", content), save(tmp_path / "mail", QUESTION))
    (failure,) = report.failures
    assert cause in failure.reason
    assert set(held(kb)) == {"a"}


def test_a_folder_without_mail_fails(tmp_path, kb):
    save(tmp_path / "logs/ShadowLog", "01/05 10:00:00 exiting")
    assert [one.reason for one in take(kb, tmp_path / "logs").failures] == [
        "no mail in this folder"
    ]


def test_a_missing_path_stops_the_run_before_it_starts(tmp_path, kb):
    with pytest.raises(KbError, match="absent: no such file"):
        take(kb, save(tmp_path / "mail", QUESTION), tmp_path / "absent")
    assert not kb.exists()


def test_an_unreadable_message_is_reported_with_its_line_until_it_is_mended(tmp_path, kb):
    path = save(tmp_path / "mbox", box(QUESTION, JUNK, REPLY))
    for addition in ("", "", box(mail("c"))):
        save(path, path.read_text() + addition)
        assert [failure[:2] for failure in take(kb, path).failures] == [(str(path), "line 9")]
    assert set(held(kb)) == {"a", "b", "c"}
    assert take(kb, save(path, box(QUESTION, REPLY))).failures == []
    with reading(kb) as store:
        assert store.failures() == []


@pytest.mark.parametrize("wrap", [str, lambda text: box(QUESTION, text, REPLY)])
def test_a_message_past_32_mb_is_refused(tmp_path, kb, wrap):
    path = save(tmp_path / "big", wrap(mail("big", ">From x\n" * (mime.MESSAGE_LIMIT // 8))))
    (failure,) = take(kb, path).failures
    assert "limit of 32 MB" in failure.reason
    assert set(held(kb)) == (set() if wrap is str else {"a", "b"})


def test_an_unchanged_file_is_not_read_again_even_if_touched(tmp_path, kb):
    path = save(tmp_path / "mbox", box(QUESTION, REPLY))
    take(kb, path)
    assert take(kb, path) == pipeline.Report(unchanged=2)
    os.utime(path, (1, 1))
    assert take(kb, path) == pipeline.Report(unchanged=2)


def test_of_a_grown_mbox_only_the_new_mail_is_read(tmp_path, kb):
    take(kb, save(tmp_path / "mbox", SEPARATOR + QUESTION))
    report = take(kb, save(tmp_path / "mbox", box(QUESTION, REPLY)))
    assert report == pipeline.Report(new=1, unchanged=1)


def test_a_rewritten_mbox_is_read_from_the_start(tmp_path, kb):
    take(kb, save(tmp_path / "mbox", box(QUESTION)))
    report = take(kb, save(tmp_path / "mbox", box(REPLY, QUESTION)))
    assert report == pipeline.Report(new=1, known=1)


def test_a_message_caught_half_written_is_completed_by_the_next_run(tmp_path, kb):
    take(kb, save(tmp_path / "mbox", box(QUESTION)[:-6]))
    take(kb, save(tmp_path / "mbox", box(QUESTION)))
    assert held(kb)["a"].text == "It fails."


def test_workers_give_what_one_process_gives(tmp_path, kb, monkeypatch):
    path = save(tmp_path / "mbox", box(QUESTION, JUNK, REPLY, *map(mail, range(20))))
    alone = take(tmp_path / "alone", path)
    monkeypatch.setattr(pipeline, "BATCH_BYTES", 300)
    assert take(kb, path) == alone
    assert shape(kb) == shape(tmp_path / "alone")
