"""Removing a message: from every file, from quotes of it, and from later ingests."""

import json
import subprocess
import sys
from textwrap import fill, indent

import pytest
from click.testing import CliRunner
from mailboxes import box, held, mail, parsed, save, threads
from msgspec.structs import replace

from cli.main import main
from kb.store import reading
from kb.writer import writing

PAGE = "https://lists.example.org/pool-users/2015-January/msg00002.html"
ASKED = "Every job in our pool goes on hold as soon as it has started."
SECRET = (
    "Our kumquat server lets anybody in, because the marmalade password was never changed after"
    " the zeppelin project ended. Rhubarb knows."
)
BODY = f"{SECRET}\n\n01/05 10:00:01 Login by quokka accepted\n\n-- \nBob Wombat, Tel 555 0100"
TRACES = [b"kumquat", b"marmalade", b"zeppelin", b"rhubarb", b"quokka", b"wombat", b"gone77"]
TRACES += [b"msg00002"]


def quoted(text, width=200, by="Bob Wombat <bob@example.org>"):
    lines = (fill(line, width) for line in text.split("\n"))
    return f"On 5 Jan 2015, {by} wrote:\n" + indent("\n".join(lines), "> ", lambda _: True)


def reply(name, body, parent, hour, **headers):
    usual = {
        "From": f"{name} <{name}@example.org>",
        "Subject": "Re: Jobs are held",
        "Date": f"Mon, 5 Jan 2015 {hour}:00:00 +0000",
        "In_Reply_To": parent and f"<{parent}@example.org>",
    }
    return mail(name, body, **usual | headers)


QUESTION = mail("asked", ASKED, Subject="Jobs are held")
GONE = reply("gone77", BODY, "asked", 11, From="Bob Wombat <bob@example.org>")
OUTLOOK = "From: Bob Wombat\nSent: Monday\nTo: Pool;\n Others\nSubject: Re: Jobs are held\n\n"
REPLIES = [
    reply("plain", f"{quoted(BODY)}\n\nOwn words.", "gone77", 12),
    reply("nested", "Own words.\n\n" + quoted(f"Kept.\n{quoted(BODY, 31)}", by="Cat"), "plain", 13),
    reply(
        "trimmed", "> Rhubarb knows.\n\nOwn words.\n\n> the marmalade password was", "gone77", 14
    ),
    reply("inline", f"{quoted(quoted(ASKED, by='Ann'))}\n\nOwn words.\n\n> {SECRET}", None, 15),
    reply("outlook", f"Own words.\n\n{OUTLOOK}{BODY}", None, 15),
    reply("linked", f"Own words. See <gone77@example.org>, or look at {PAGE}.", "gone77", 16),
    reply("pasted", f"Bob said\n\n{SECRET}\n\nOwn words.", "gone77", 17),
    reply("initials", indent(BODY, "  BW> ") + "\n\nOwn words.", "gone77", 17),
    reply(
        "chinese", f"Own words.\n\nBob Wombat 于2015年1月5日周一写道：\n> {SECRET}", "gone77", 17
    ),
    reply("digest", f"Own words.\n\n{quoted(BODY, 50)}", None, 18, Subject="Something else"),
    reply("flat", f"Own words.\n\n> {ASKED} {ASKED} {ASKED} Bob wrote:> {SECRET}", "plain", 19),
]


def run(command, db, *arguments):
    return CliRunner().invoke(main, [command, "--db", str(db), *map(str, arguments)])


def ingest(db, *mails):
    path = save(db.parent / f"{len(list(db.parent.iterdir()))}.mbox", box(*mails))
    assert run("ingest", db, path).exit_code == 0


def traces_in(db):
    content = b"".join(path.read_bytes() for path in db.rglob("*") if path.is_file()).lower()
    return [trace for trace in TRACES if trace in content]


def post_id(db, name):
    posts = (post for thread in threads(db) for post in thread)
    return next(post.id for post in posts if post.message.message_id == f"{name}@example.org")


@pytest.fixture
def db(tmp_path):
    folder = tmp_path / "kb"
    with writing(folder) as writer:
        writer.add([replace(parsed(box(GONE))[0], url=PAGE)])
    ingest(folder, QUESTION)
    return folder


def assert_gone_and_the_rest_whole(db):
    assert traces_in(db) == []
    messages = held(db)
    assert messages.pop("asked").text == ASKED
    assert len(messages) == len(REPLIES)
    assert all("Own words." in message.text for message in messages.values())
    assert "> Kept." in messages["nested"].text
    assert [len(thread) for thread in threads(db)] == [len(REPLIES), 1]


def test_no_file_keeps_a_trace_of_the_message_or_of_quotes_of_it(db):
    ingest(db, *REPLIES)
    assert traces_in(db) == TRACES
    assert run("remove", db, "gone77@example.org").stdout == (
        f"Removed 1 message.\nBlanked quotes of it in {len(REPLIES)} other messages.\n"
    )
    assert_gone_and_the_rest_whole(db)
    assert (
        "kumquat" not in run("search", db, "--json", "--only", "threads", "server password").stdout
    )


def test_it_stays_out_of_later_ingests_and_of_replies_that_arrive_later(db):
    run("remove", db, "gone77@example.org")
    ingest(db, QUESTION, GONE, *REPLIES)
    ingest(db, *REPLIES, GONE.replace("Re: Jobs are held", "Another subject"))
    assert_gone_and_the_rest_whole(db)


def test_a_copy_without_its_message_id_goes_too_and_stays_out(db):
    copy = reply("gone77", BODY.replace("because the", "because\nthe"), None, 11, Message_ID=None)
    ingest(db, copy)
    assert run("remove", db, "gone77@example.org").stdout == "Removed 2 messages.\n"
    ingest(db, copy)
    assert list(held(db)) == ["asked"]


def test_every_message_with_that_id_goes(db):
    ingest(db, mail("gone77", "Unrelated."))
    assert run("remove", db, "gone77@example.org").stdout == "Removed 2 messages.\n"
    assert list(held(db)) == ["asked"]


@pytest.mark.parametrize(
    "name",
    [
        "<gone77@example.org>",
        PAGE,
        PAGE.replace("https://lists.example.org", "http://mirror.example.org/archive") + "#top",
        "{post}",
        "/thread/{post}",
        "https://kb.example.org/prefix/thread/{thread}#{post}",
    ],
)
def test_any_name_removes_it_and_a_second_run_removes_nothing_else(db, name):
    name = name.format(post=post_id(db, "gone77"), thread=post_id(db, "asked"))
    assert run("remove", db, name).stdout == "Removed 1 message.\n"
    assert run("remove", db, name).stdout == "Already removed.\n"
    assert list(held(db)) == ["asked"]


@pytest.mark.parametrize(
    ("name", "status"), [("nobody@example.org", 1), ("", 2), (PAGE.rpartition("msg")[0], 2)]
)
def test_a_name_of_no_one_message_is_refused(db, name, status):
    assert run("remove", db, name).exit_code == status
    assert len(held(db)) == 2


def test_a_name_in_another_encoding_is_read(db):
    ingest(db, mail("other", "Unrelated.", Message_ID="<zoë@example.org>"))
    assert run("remove", db, "zo\udceb@example.org").stdout == "Removed 1 message.\n"


def test_a_message_that_is_not_held_yet_is_said_not_to_be_left_out(db):
    assert "will not be left out if it arrives" in run("remove", db, "late@example.org").stderr
    ingest(db, mail("late", "Unrelated."))
    assert "late" in held(db)


def test_a_mistyped_folder_is_named_and_not_created(tmp_path):
    done = run("remove", tmp_path / "typo", "gone77@example.org")
    assert done.exit_code == 1
    assert f"there is no knowledge base in {tmp_path / 'typo'}" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_thread_keeps_its_replies_and_its_old_id_as_its_first_posts_go(db):
    ingest(db, *(reply(name, "Hello.", "asked", 12, Subject=f"Re: {name}") for name in "xy"))
    old = post_id(db, "asked")
    for name, left in (("asked", 3), ("gone77", 2)):
        run("remove", db, f"{name}@example.org")
        (thread,) = threads(db)
        assert len(thread) == left
        with reading(db) as store:
            assert store.thread_of(old) == thread[0].id
    assert run("show", db, old).exit_code == 0


def test_words_that_it_repeated_from_the_question_stay_there(db):
    ingest(db, reply("echo", f"{ASKED}\n\nSo what?", "asked", 12))
    run("remove", db, "echo@example.org")
    assert held(db)["asked"].text == ASKED


LOG = (
    "01/05 10:00:01 Failed to open the standard output file of the job: Permission denied\n\n"
    "The job has been put on hold and will not be considered for matchmaking again."
)
SIGNATURE = "Bob Wombat\nKeeper of the batch systems of the faculty of marsupial studies"


def add_a_year_on(db, text):
    (message,) = parsed(box(text))
    with writing(db) as writer:
        writer.add([replace(message, date=message.date.replace(year=2016))])


@pytest.mark.parametrize("arrives_later", [False, True])
@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Re: Output is lost", quoted(f"My output never comes back.\n\n{LOG}", by="Cat")),
        ("Re: Output is lost", quoted(LOG, by="Cat")),
        ("Output is lost", f"What does this mean?\n\n{LOG}"),
        ("Re: Disk quota", quoted(LOG.partition("\n")[0], by="Cat")),
        ("Re: Upgrading", quoted(f"Is it safe?\n\n{SIGNATURE}")),
    ],
    ids=["quoted log", "trimmed quote", "pasted log", "same subject", "same signature"],
)
def test_another_thread_keeps_what_it_shares_by_chance(db, subject, text, arrives_later):
    bob = "Bob Wombat <bob@example.org>"
    ingest(db, mail("logged", f"{SECRET}\n\n{LOG}\n\n{SIGNATURE}", Subject="Disk quota", From=bob))
    other = mail("other", f"{text}\n\nOwn words.", Subject=subject)
    if not arrives_later:
        add_a_year_on(db, other)
    assert run("remove", db, "logged@example.org").stdout == "Removed 1 message.\n"
    add_a_year_on(db, other)
    assert held(db)["other"].text == f"{text}\n\nOwn words."


def test_a_quote_of_another_reply_loses_only_the_line_that_repeats_it(db):
    advice = "> That login is harmless, as it comes from the monitor.\n> Look at the hold reason."
    text = quoted("01/05 10:00:01 Login by quokka accepted", by="Cat") + f"\n{advice}\n\nI will."
    ingest(db, reply("cat", "Hello.", "gone77", 12), reply("second", text, "cat", 13))
    assert "in 1 other message.\n" in run("remove", db, "gone77@example.org").stdout
    assert held(db)["second"].text == f"On 5 Jan 2015, Cat wrote:\n> [removed]\n{advice}\n\nI will."


def test_a_late_reply_with_no_headers_or_attribution_loses_its_quote(db):
    run("remove", db, "gone77@example.org")
    add_a_year_on(db, reply("late", f"> {SECRET}\n\nOwn words.", None, 10))
    assert held(db)["late"].text == "> [removed]\n\nOwn words."


def test_thanks_for_it_do_not_pass_to_another_reply(db):
    thanks = reply("ok", "That worked.", "gone77", 13, From="Ann Example <ann@example.org>")
    ingest(db, reply("other", "You could try a reboot.", "asked", 12), thanks)
    run("remove", db, "gone77@example.org")
    assert json.loads(run("export", db).stdout)["status"] == "answered"


DYING = """
import os, pkgutil, sys
from cli.main import main
setattr(pkgutil.resolve_name(sys.argv[1]), sys.argv[2], lambda *_, **__: os.kill(os.getpid(), 9))
main(sys.argv[3:])
"""


@pytest.mark.parametrize(
    "step", ["kb.removal rewrite", "cli.update refresh", "shutil rmtree", "kb.removal purge"]
)
def test_a_second_run_finishes_what_a_kill_cut_short(db, step):
    ingest(db, *REPLIES)
    arguments = [*step.split(), "remove", "--db", db, PAGE]
    assert subprocess.run([sys.executable, "-c", DYING, *arguments]).returncode == -9
    assert run("remove", db, PAGE).exit_code == 0
    assert_gone_and_the_rest_whole(db)
