"""The readers of MHonArc's and Pipermail's message pages."""

from datetime import UTC, datetime
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from web_archive import LOGIN_PAGE, as_mbox, mail, pipermail_page
from web_archive import mhonarc as generate

from ingest import mbox, mhonarc, pipermail
from kb.identity import post_id
from kb.threads import thread
from kb.writer import envelope

NOON = datetime(2006, 12, 5, 12, tzinfo=UTC)
LOG = "12/15 17:15:28 (628.0) (11663): ERROR <10.0.0.1:9618> a && b\n    indented"


def mails():
    found = {
        "plain": mail("a-1", "[Condor-users] Café: x --> y & <z>", text=f"{LOG}\nFrom here on"),
        "reply": mail("b", "Re: [Condor-users] slot1@node7.example.org is idle", parent="a-1"),
        **{name: mail(name, f"[Condor-users] {name}") for name in ("html", "flowed", "attached")},
        "anonymous": mail("none", "[Condor-users] No id"),
    }
    found["html"].set_content(
        "<div>Set it:<br>A = 1<br>B = 2</div><blockquote>It fails<blockquote>Why?</blockquote>"
        "</blockquote>",
        subtype="html",
    )
    found["flowed"].set_content(
        "> It fails \n> here.\n\nOne long \nline.\nAnd a \nsecond.\nA = 1\nB = 2\n",
        params={"format": "flowed"},
    )
    found["attached"].add_attachment(
        b"errno 13", "application", "octet-stream", filename="ShadowLog"
    )
    found["attached"].add_attachment(b"%PDF-1.4", "application", "pdf", filename="pool.pdf")
    found["attached"].add_attachment("SLOT_TYPE_1 = 50%", filename="config.txt")
    del found["anonymous"]["Message-ID"]
    return found


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    generate(folder, mails().values())
    files = sorted(folder.glob("msg*.shtml"))
    found = dict(zip(mails(), (file.read_text() for file in files), strict=True))
    return found | {"index": (folder / "index.shtml").read_text()}


def from_mbox(message):
    (entry,) = mbox.entries(as_mbox([message]))
    return mbox.parse(entry)


def lines(message):
    return [line for line in message.text.split("\n") if line.strip("> ")]


def test_mhonarc_page_gives_the_mail_as_written(pages):
    message = mhonarc.read(pages["plain"], "http://example.org/msg00000.shtml")
    assert message.subject == "[Condor-users] Café: x --> y & <z>"
    assert message.text == f"{LOG}\nFrom here on"
    assert (message.author, message.date) == ("Ann Example", NOON)
    assert message.url == "http://example.org/msg00000.shtml"


def test_spam_mode_masks_the_sender_but_not_the_ids(pages):
    message = mhonarc.read(pages["reply"], None)
    assert message.address == "ann@xxxxxxxxxxx"
    assert message.message_id == "b@mail-1.example.org"
    assert message.references == ("a-1@mail-1.example.org",)


@pytest.mark.parametrize("name", mails())
def test_mhonarc_page_and_its_mail_are_one_message(pages, name):
    assert post_id(mhonarc.read(pages[name], None)) == post_id(from_mbox(mails()[name]))


def test_html_mail_keeps_its_line_breaks_and_quotes(pages):
    message = mhonarc.read(pages["html"], None)
    assert lines(message) == ["Set it:", "A = 1", "B = 2", "> It fails", "> > Why?"]


def test_flowed_mail_gives_the_lines_that_its_mbox_does(pages):
    expected = ["> It fails here.", "One long line.", "And a second.", "A = 1", "B = 2"]
    assert lines(mhonarc.read(pages["flowed"], None)) == expected
    assert lines(from_mbox(mails()["flowed"])) == expected


def test_only_attachments_that_may_be_logs_are_offered_and_notices_are_dropped(pages):
    assert lines(mhonarc.read(pages["attached"], None)) == ["The job is held.", "SLOT_TYPE_1 = 50%"]
    assert [link[-4:] for link in mhonarc.attached_logs(pages["attached"])] == [".bin"]


def test_version_2_2_is_read_without_the_address_in_its_comment():
    message = mhonarc.read(
        "<!--X-Subject: Re: Held --><!--X-From: Ann <secret@example.org> -->"
        "<!--X-Date:  Tue, 5 Dec 2006 12:00:00 GMT --><!--X-Message-Id: b&#45;2@example.org -->"
        "<!--X-Reference-Id: a@example.org --><!--X-Head-End-->"
        "<BLOCKQUOTE><UL><LI><strong>From</strong>: Ann &lt;ann@xxx&gt;</UL>"
        "<!--X-Body-of-Message--><PRE>\nText\n</PRE><!--X-Body-of-Message-End-->",
        None,
    )
    assert (message.message_id, message.references) == ("b-2@example.org", ("a@example.org",))
    assert (message.author, message.address, message.date) == ("Ann", "ann@xxx", NOON)
    assert message.text == "Text"


def test_a_layout_with_the_headers_in_a_table_gives_the_sender(pages):
    page = pages["plain"].replace("<li><em>From</em>:", "<table><tr><th>From</th><td>")
    assert mhonarc.read(page, None).author == "Ann Example"


def test_other_pages_and_pages_cut_short_are_not_messages(pages):
    article = pipermail_page(mails()["plain"])
    others = ["", pages["index"], LOGIN_PAGE.decode()]
    for page in (*others, article, pages["plain"].partition("indented")[0]):
        assert mhonarc.read(page, None) is None
    for page in (*others, pages["plain"], article.partition("indented")[0]):
        assert pipermail.read(page, None) is None


def test_pipermail_page_is_the_same_message_as_in_the_months_text():
    message, copy = (
        pipermail.read(pipermail_page(mails()["plain"]), None),
        from_mbox(mails()["plain"]),
    )
    assert post_id(message) == post_id(copy)
    assert (message.author, message.address) == ("Ann Example", "ann@example.org")
    assert (message.subject, message.text, message.date) == (copy.subject, copy.text, NOON)


def test_early_pipermail_links_name_the_parent_and_not_the_message():
    message = pipermail.read(pipermail_page(mails()["reply"], early=True), None)
    assert (message.message_id, message.references) == ("", ("a-1@mail-1.example.org",))


def test_pipermail_pages_thread_without_reply_headers():
    question, answer = mail("q", "help"), mail("a", "Re: help", day=6)
    late = mail("late", "Re: help", "2007-01", text="> The job is held.\nWhy?", day=1)
    unrelated = mail("other", "help", "2007-01", day=20)
    order = [(question, None), (answer, question), (late, None), (unrelated, mail("x", "GPUs"))]
    read = [envelope(pipermail.read(pipermail_page(*pair), None)) for pair in order]
    places = thread(read)
    assert [places[post.id][0] for post in read] == [read[0].id] * 3 + [read[3].id]


PIECES = [mhonarc.BODY_START, mhonarc.BODY_END, pipermail.BODY_START, pipermail.BODY_END]
PIECES += ["<!--X-Subject:", "<!--X-Derived: a.bin -->", "-->", "<h1>", "<pre>", "&#99999999;"]
PIECES += ['<a href="mailto:?In-Reply-To=', '<link rel="previous"', '">', ">", "<i>", "\n"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)), st.text("ab<>&; ", max_size=20))
def test_the_body_survives_whatever_stands_above_it(pieces, line):
    head = "".join(pieces)
    for reader in (mhonarc, pipermail):
        above = head.replace(reader.BODY_START, "")
        page = f"<h1>S</h1>{above}{reader.BODY_START}<pre>x{escape(line)}x</pre>{reader.BODY_END}"
        assert reader.read(page, None).text == f"x{line}x"
