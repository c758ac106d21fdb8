import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailboxes import SEPARATOR, box, mail, parsed

from ingest import mbox, mime

CLEAN = box(mail("a", "Héllo\n\nagain"), mail("b"))


@pytest.mark.parametrize(
    "line",
    [
        "From what I see, it fails.",
        "From ann@example.org Mon Jan  5 10:00:00 2015\nis what the file says.",
        "From the log of Mon Jan  5 10:00:00 2015\nERROR: no such file",
        f"From {'ab' * 20} Mon Sep 17 00:00:00 2001\nFrom: Bob <bob@example.org>",
    ],
)
@pytest.mark.parametrize("escape", ["", ">"])
def test_a_body_line_starting_with_from_stays_as_written(line, escape):
    (message,) = parsed(box(mail("a", f"Hello\n\n{escape}{line}")))
    assert message.text == f"Hello\n\n{line}"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        gzip.compress(gzip.compress(CLEAN.encode())),
        f"\n\n{CLEAN}\n\n".encode(),
        CLEAN.replace("\n\nFrom ann", "\nFrom ann").encode(),
        CLEAN.replace("Subject:", f">{SEPARATOR}Subject:").encode(),
        CLEAN.replace(SEPARATOR, f"{SEPARATOR}>{SEPARATOR}").encode(),
        CLEAN.replace("Message-ID", "MESSAGE-id").encode(),
    ],
    ids=[
        *("crlf", "cr", "bom", "utf-16", "cp1252", "gzip", "gzip twice", "blank lines"),
        *("no blank line", "stray from", "stray from first", "letter case"),
    ],
)
def test_however_it_was_saved_an_mbox_gives_the_same_messages(saved):
    assert parsed(saved) == parsed(CLEAN)
    assert [message.text for message in parsed(saved)] == ["Héllo\n\nagain", "It fails."]


@pytest.mark.parametrize(
    "separator",
    [
        "From ann at example.org  Mon Jan  5 10:00:00 2015",
        "From 1489@xxx Mon Jan 05 10:00:00 +0000 2015",
        "From - Mon Jan 05 10:00:00 2015",
        "From - Mon, 05 Jan 2015 10:00:00 GMT",
        "From ",
    ],
)
def test_each_dialect_of_separator_splits(separator):
    assert parsed(CLEAN.replace(SEPARATOR, f"{separator}\n")) == parsed(CLEAN)


def test_each_entry_knows_its_line():
    lines = [n for n, line in enumerate(CLEAN.splitlines(True), 1) if line == SEPARATOR]
    assert [entry.line for entry in mbox.entries(CLEAN.encode())] == lines == [1, 11]


def test_a_cut_gzip_file_gives_its_whole_messages_and_then_an_error():
    data = gzip.compress(box(mail("a"), mail("b", "x" * 500)).encode(), compresslevel=0)
    entries = mbox.entries(data[:-100])
    assert mbox.parse(next(entries)).message_id == "a@example.org"
    with pytest.raises(mime.Unreadable, match="cut short"):
        next(entries)


LINES = st.sampled_from(["", "From me", ">From me", "Subject: x", "> quote", "é", SEPARATOR[:-1]])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(LINES, max_size=6), min_size=1, max_size=4), st.integers(1, 90))
def test_escaped_bodies_come_back_whatever_the_block_size(bodies, size):
    def escaped(line):
        return ">" + line if line.lstrip(">").startswith("From ") else line

    mails = [mail(n, "\n".join(map(escaped, lines))) for n, lines in enumerate(bodies)]
    data = box(*mails).encode()
    entries = mbox.split(data[at : at + size] for at in range(0, len(data), size))
    texts = [mbox.parse(entry).text for entry in entries]
    assert texts == ["\n".join(lines).strip("\n") for lines in bodies]


def test_a_long_mbox_splits_alike_wherever_its_blocks_end():
    data = box(*(mail(n, "word " * n) for n in range(900))).encode()
    whole = list(mbox.split([data]))
    assert len(whole) == 900
    assert list(mbox.split(data[at : at + 9973] for at in range(0, len(data), 9973))) == whole
