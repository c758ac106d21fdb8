from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailboxes import held, shape, threads
from msgspec.structs import replace

from kb.identity import post_id
from kb.migrations import migrate
from kb.records import Message
from kb.store import connect, reading
from kb.writer import Writer, writing

START = datetime(2015, 1, 5, tzinfo=UTC)


def message(name, subject="Job goes on hold", refs="", day=0, text="It fails.", list_name=""):
    return Message(
        message_id=name,
        subject=subject,
        references=tuple(refs.split()),
        date=START + timedelta(days=day),
        text=text,
        list_name=list_name,
    )


def store(db, *batches):
    with writing(db) as writer:
        return sum(writer.add(batch) for batch in batches)


def groups(db, *messages):
    """The threads, when each message arrives by itself."""
    store(db, *([one] for one in messages))
    return [" ".join(post.message.message_id for post in thread) for thread in threads(db)]


@pytest.mark.parametrize(
    "subject", ["Re: [HTCondor-users] Caf?  job\tfails", "[Condor-users] café job fails"]
)
def test_a_copy_with_other_tags_spacing_encoding_and_body_is_the_same_message(tmp_path, subject):
    store(tmp_path, [message("a", "Café job fails")])
    before = shape(tmp_path)
    assert store(tmp_path, [message("a", subject, text="Masked.")]) == 0
    assert shape(tmp_path) == before


def test_one_message_id_on_two_mails_keeps_both_and_a_reply_finds_its_own(tmp_path):
    mails = message("a", "Disk full"), message("a", "No GPU", day=1)
    assert groups(tmp_path, *mails, message("b", "Re: No GPU", "a", 2)) == ["a", "a b"]


def test_a_post_with_no_id_gets_a_stable_one_from_its_content(tmp_path):
    first, second = message("", text="One two."), message("", text="Other.")
    assert store(tmp_path, [first, second, replace(first, text="One\ntwo.\n")]) == 2
    assert post_id(first) == "ntebep5hjhxx"  # links hold it, so it may never change


def test_a_later_copy_brings_what_the_first_lacked(tmp_path):
    whole = replace(message("b", refs="a", day=1, list_name="x"), url="http://example.org/1.html")
    store(tmp_path, [message("a")], [Message(message_id="b", subject=whole.subject, text="It f")])
    store(tmp_path, [whole], [replace(whole, url="http://example.org/", text="It")])
    assert held(tmp_path)["b"] == whole
    assert len(threads(tmp_path)) == 1


def test_a_reply_may_arrive_before_its_parent_and_its_id_keeps_working(tmp_path):
    question, reply = message("a"), message("b", refs="a", day=400)
    assert groups(tmp_path, reply, question) == ["a b"]
    with reading(tmp_path) as kept:
        assert kept.thread_of(post_id(reply)) == post_id(question)


def test_replies_to_one_absent_message_are_one_thread(tmp_path):
    assert groups(tmp_path, message("b", refs="a"), message("c", refs="a", day=400)) == ["b c"]


def test_a_loop_of_references_is_one_thread_with_a_root(tmp_path):
    loop = message("a", refs="c a"), message("b", refs="a", day=1), message("c", refs="b", day=2)
    assert groups(tmp_path, *loop) == ["a b c"]
    assert [post.parent for post in threads(tmp_path)[0]].count(None) == 1


def test_a_chain_5000_deep_is_one_thread(tmp_path):
    chain = [message(f"{n}", refs=f"{n - 1}" * bool(n), day=n / 100) for n in range(5000)]
    store(tmp_path, chain[:2500:-1], chain[2500::-1])
    (posts,) = threads(tmp_path)
    assert [post.parent for post in posts] == [None, *(post.id for post in posts[:-1])]
    assert len(posts) == 5000


def test_unrelated_mails_called_help_stay_apart(tmp_path):
    mails = message("a", "help"), message("b", "Help", day=1, text="> x <- 1")
    assert groups(tmp_path, *mails) == ["a", "b"]


@pytest.mark.parametrize("subject", ["GPUs not detected", "Re: GPUs not detected", "Job priority?"])
def test_a_new_question_sent_as_a_reply_starts_a_thread(tmp_path, subject):
    question, new = message("a", "Shadow exception at start"), message("b", subject, "a", 1)
    reply = message("c", f"Re: {subject}", "a b", 2)
    assert groups(tmp_path, question, new, reply) == ["a", "b c"]


@pytest.mark.parametrize(
    "subject",
    ["[SOLVED] Job goes on hold", "Job goes on ho ld", "Thanks", "", "Re: Users Digest, Vol 3"],
)
def test_a_reply_with_a_changed_subject_stays(tmp_path, subject):
    assert groups(tmp_path, message("a"), message("b", subject, "a", 1)) == ["a b"]


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        (message("b", "RE: [x] Job goes on hold", day=2), ["a b"]),
        (message("b", "AW: job goes on hold", day=2), ["a b"]),
        (message("b", day=2, text="Try this.\n-----Original Message-----\nIt fails."), ["a b"]),
        (message("b", "Re: Job goes on hold", day=200), ["a", "b"]),
        (message("b", "Re: Job goes on hold", day=2, list_name="other"), ["a", "b"]),
        (message("b", day=2), ["a", "b"]),
    ],
)
def test_a_reply_without_headers_joins_the_same_subject_soon_before(tmp_path, reply, right):
    assert groups(tmp_path, reply, message("a")) == right


@st.composite
def arrivals(draw):
    """Mail, some of it in two copies with other headers, and the same again shuffled in batches."""
    names = "abcdefgh"
    subjects = st.sampled_from(["help", "Job goes on hold", "No GPU is found", ""])
    references = st.lists(st.sampled_from(names + "yz"), max_size=3, unique=True).map(" ".join)
    mails = []
    for name in names[: draw(st.integers(1, len(names)))]:
        subject, day = draw(subjects), draw(st.sampled_from([0, 1, 20, 29, 31, 45, 59, 61, 90]))
        for _ in range(draw(st.integers(1, 2))):
            mails.append(message(name, draw(st.sampled_from(["", "Re: "])) + subject, "", day))
            mails[-1] = replace(mails[-1], references=tuple(draw(references).split()))
    shuffled, size = draw(st.permutations(mails)), draw(st.integers(1, 4))
    return mails, [shuffled[at : at + size] for at in range(0, len(mails), size)]


def shape_after(batches):
    with connect(":memory:") as db:
        migrate(db)
        writer = Writer(db)
        for batch in batches:
            writer.add(batch)
        return [[(p.id, p.parent) for p in writer.posts(thread)] for thread in writer.thread_ids()]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(arrivals())
def test_any_order_and_batching_of_arrival_gives_the_same_threads(arrival):
    mails, batches = arrival
    assert shape_after(batches) == shape_after([mails])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Condor and Docker", "Condor and Kerberos"),
        ("Installing HTCondor on Ubuntu", "HTCondor question"),
        ("Job held", "Job priority"),
    ],
)
def test_a_word_that_is_everywhere_does_not_tie_a_new_question_to_an_old_one(tmp_path, old, new):
    assert groups(tmp_path, message("a", old), message("b", new, "a", day=1)) == ["a", "b"]


def test_a_reply_to_an_absent_plea_for_help_does_not_answer_another(tmp_path):
    mails = message("a", "help"), message("b", "Re: help", "absent", day=1)
    assert groups(tmp_path, *mails) == ["a", "b"]
