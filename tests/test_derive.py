"""A thread's problem, answers and status."""

import msgspec
import pytest

from kb.derive import derive
from kb.export import record
from kb.passages import LONGEST
from kb.records import Message, Post

LOG = "01/05 10:00:01 Failed to open 'out.txt' as standard output: Permission denied (errno 13)"
QUESTION = f"All of my jobs go on hold with condor 8.8.5, on every machine in the pool.\n\n{LOG}"
CHMOD = "You need to make the output folder writable, because the job runs as nobody."
UPGRADE = (
    "You could try a newer release. Several faults in the starter were mended last year, and"
    " I would suggest moving to the current series before you spend any longer on this."
)


def post(n, author, text, parent=0, subject="Jobs are held"):
    message = Message(
        message_id=f"{n}@example.org",
        subject=f"Re: {subject}" if n or parent else subject,
        author=f"{author} Example{author}",
        references=(f"{parent}@example.org",) if n or parent else (),
        text=text,
    )
    return Post(f"p{n}", f"p{parent}" if n else None, message)


def thread(*replies):
    """Ann's question, then replies given as (author, text[, parent[, subject]])."""
    return derive([post(0, "Ann", QUESTION), *(post(n, *r) for n, r in enumerate(replies, 1))])


def quote(author, text):
    marked = "\n".join(f"> {line}" for line in text.split("\n"))
    return f"On 5 Jan 2015 at 10:00, {author} Example{author} wrote:\n{marked}"


def picked(derived):
    return [answer.post for answer in derived.answers]


@pytest.mark.parametrize(
    "thanks",
    [
        "Thanks, that worked!",
        "That did the trick.",
        "That was the culprit.",
        "That sorted it.",
        "It is working now, thank you.",
        "Works great, thanks.",
        "That fixed it, but I cannot see why it failed.",
        "That fixed it. We already had this on the other pool.",
        "The problem is gone. One more question: where is that documented?",
    ],
)
def test_the_reply_that_the_asker_confirms_beats_a_longer_one(thanks):
    derived = thread(("Bob", CHMOD), ("Cat", UPGRADE), ("Ann", thanks, 1))
    assert (derived.status, picked(derived)) == ("solved", ["p1", "p2"])
    assert derived.answers[0].why == "the asker confirmed it"


def test_thanks_go_to_whoever_they_name():
    derived = thread(("Bob", CHMOD), ("Cat", UPGRADE), ("Ann", "Thanks Bob, that fixed it.", 2))
    assert picked(derived)[0] == "p1"


@pytest.mark.parametrize(
    "words",
    [
        "Thanks, I will try it.",
        "Thanks, I'll let you know if that worked.",
        "I hope that fixes it.",
        "Thanks. Is the problem solved in the next release?",
        "It works fine on my laptop.",
        "I forgot to mention that this is on NFS.",
        "I have not found the cause.",
        "Thanks. I am after something that works.",
        "Probably this problem is solved in the next release.",
        "Thanks, I will try it. I traced the problem back to Monday.",
        "Thanks. If the jobs keep failing, I will write again.",
        "Thanks. Is that already set by default?",
        f"Here is more.\n\n{quote('Cat', 'That worked for me, problem solved.')}",
    ],
)
def test_solved_needs_the_askers_word_for_it(words):
    derived = thread(("Bob", CHMOD), ("Ann", words, 1))
    assert (derived.status, picked(derived)) == ("answered", ["p1"])


def test_someone_elses_success_does_not_solve_it():
    assert thread(("Bob", CHMOD), ("Cat", "Thanks, that worked!", 1)).status == "answered"


@pytest.mark.parametrize(
    "words",
    [
        "Thanks, but that didn't help.",
        "It doesn’t work.",
        "I changed it, and the jobs are still held.",
        "No luck.",
        "Thanks. I get the same error.",
        "That has not fixed the problem.",
        "I set it, and the error is the same.",
        "It is already set, so that's not it.",
        "That only made things worse.",
        "Good guess, but this isn't the cause.",
        "We have already done that.",
        "We already have STARTER_DEBUG set.",
        "That knob is already enabled here.",
        "Thanks. They keep getting held since the upgrade.",
        "I upgraded, and it crashed again.",
        "I did what you said, but the starter died.",
        "Upgraded. Same problem.",
        "The error did not go away.",
        "Neither of those helped.",
        "Upgrading makes no difference.",
        "I wish it had helped.",
        "Nope!",
        "Afraid not.",
    ],
)
def test_a_reply_that_did_not_help_is_never_the_fix(words):
    assert picked(thread(("Bob", UPGRADE), ("Ann", words, 1), ("Cat", CHMOD, 2))) == ["p3"]
    assert thread(("Bob", UPGRADE), ("Ann", words, 1)).status == "unanswered"


@pytest.mark.parametrize(
    "words",
    [
        "Thanks, that worked on the test node but not in the pool.",
        "That fixed it for short jobs. However, the long ones crash.",
        "That worked for a while.",
        "That did the trick yesterday. Today they are held again.",
        "I got it working on one node, but not on the others.",
        "I changed it and it works now, but not for long jobs.",
        "That partly fixed the problem.",
        "That fixed it, but it still crashes.",
    ],
)
def test_a_success_that_is_taken_back_confirms_nothing(words):
    derived = thread(("Bob", CHMOD), ("Ann", words, 1))
    assert (derived.status, picked(derived)) == ("answered", ["p1"])
    assert derived.answers[0].why != "the asker confirmed it"


def test_a_confirmation_can_be_withdrawn():
    derived = thread(("Bob", CHMOD), ("Ann", "That worked.", 1), ("Ann", "I spoke too soon.", 2))
    assert derived.status == "answered"
    assert derived.answers[0].why != "the asker confirmed it"


def test_no_to_a_question_does_not_turn_down_the_advice_beside_it():
    assert picked(thread(("Bob", f"Is it on NFS? {CHMOD}"), ("Ann", "Nope.", 1))) == ["p1"]


def test_a_fault_that_comes_back_is_not_solved():
    derived = thread(("Bob", CHMOD), ("Ann", "That worked.", 1), ("Ann", "It still fails.", 2))
    assert (derived.status, picked(derived)) == ("unanswered", [])


def test_the_askers_still_failing_is_no_answer_and_its_log_joins_the_problem():
    more = "01/06 09:00:00 Failed to start job, exiting"
    derived = thread(("Ann", f"I switched to NFS. However, I still can not run it.\n\n{more}"))
    assert (derived.status, derived.answers) == ("unanswered", ())
    assert derived.problem == f"{QUESTION}\n\n{more}"


def test_the_askers_own_solution_is_the_answer():
    own = "That didn't help, but I found the cause: the folder was mounted read-only."
    derived = thread(("Bob", UPGRADE), ("Ann", own, 1))
    assert (derived.status, picked(derived)) == ("solved", ["p2"])
    assert derived.answers[0].why == "the asker's own solution"


def test_solved_in_the_subject_is_the_askers_word():
    own = "The folder belonged to root, so a chown was all that the jobs wanted."
    derived = thread(("Ann", own, 0, "[SOLVED] Jobs are held"))
    assert (derived.status, picked(derived)) == ("solved", ["p1"])


@pytest.mark.parametrize(
    "words",
    ["Can you post your submit file?", "I have the same problem. Any ideas?", "Thanks!", "> Held"],
)
def test_a_reply_that_offers_nothing_is_no_answer(words):
    assert thread(("Bob", words)).status == "unanswered"


def test_thanks_for_a_lost_message_confirm_no_other():
    derived = thread(("Bob", UPGRADE), ("Ann", "That worked.", 99))
    assert (derived.status, picked(derived)) == ("answered", ["p1"])


def test_a_lone_reply_takes_its_question_from_its_quotes_and_skips_advice_that_failed():
    advice = f"{UPGRADE}\nSet OLD_KNOB to false.\n\n{quote('Ann', QUESTION)}"
    failed = f"Thanks, but it doesn't help.\n\n{quote('Bob', advice)}"
    derived = derive([post(0, "Cat", f"Inline below\n\n{quote('Ann', failed)}\n\n{CHMOD}", 9)])
    assert (derived.status, derived.problem, derived.versions) == ("answered", QUESTION, ("8.8.5",))
    assert [(answer.text, answer.quoted) for answer in derived.answers] == [(CHMOD, False)]
    assert "Set OLD_KNOB to false." in derived.quoted


def test_advice_that_survives_only_in_a_quote_is_offered_as_quoted():
    thanks = f"Thanks, that fixed it.\n\n{quote('Bob', CHMOD)}"
    for derived in (thread(("Ann", thanks, 99)), derive([post(0, "Ann", thanks, 99)])):
        assert (derived.status, derived.quoted) == ("solved", CHMOD)
        assert [(answer.text, answer.quoted) for answer in derived.answers] == [(CHMOD, True)]


def test_a_rewrapped_quote_of_the_threads_own_post_does_not_count_as_surviving():
    rewrapped = quote("Ann", QUESTION.replace("hold with", "hold\nwith").replace("put: ", "\nput:"))
    footer = f"> {'_' * 30}\n> Pool mailing list\n> https://example.org/mailman/listinfo/pool"
    assert thread(("Bob", f"{rewrapped}\n{footer}\n\n{CHMOD}")).quoted == ""


def test_the_passage_has_no_greeting_quote_or_signature_and_keeps_its_commands():
    fix = "Set this:\n\n  UID_DOMAIN = example.org\n  TRUST_UID_DOMAIN = True\n\nThen reconfigure."
    reply = f"Hi Ann,\n\n{quote('Ann', QUESTION)}\n\n{fix}\n\nCheers,\nBob\n-- \nExample Institute"
    assert thread(("Bob", reply)).answers[0].text == fix


def test_a_long_replys_passage_is_its_advice():
    story = "Our site has run a pool for many years, on a great variety of old machines.\n\n" * 12
    fix = "You need to set this:\n\nSTARTER_ALLOW_RUNAS_OWNER = True"
    text = thread(("Bob", f"{story}{fix}\n\n{story}")).answers[0].text
    assert fix in text
    assert len(text) <= LONGEST


def test_the_exported_record_follows_the_contract():
    exported = msgspec.to_builtins(record(thread(("Bob", CHMOD), ("Ann", "That worked.", 1))))
    assert (exported["schema"], exported["id"], exported["status"]) == (1, "p0", "solved")
    assert list(exported["answers"]) == ["1@example.org"]
    assert list(exported["problem"]["versions"]) == ["8.8.5"]
    assert any("errno 13" in signature for signature in exported["problem"]["signatures"])
    assert [message["text"] for message in exported["messages"]] == [
        QUESTION,
        CHMOD,
        "That worked.",
    ]


def test_an_absence_notice_is_no_answer():
    away = "I am out of the office until 10 March, with limited access to my mail."
    assert thread(("Bob", away)).status == "unanswered"
    assert picked(thread(("Bob", f"I am on vacation, so briefly. {CHMOD}"))) == ["p1"]


def test_thanks_for_help_to_come_confirm_nothing():
    more = "With one machine in the pool, everything seems to work. What differs with two?"
    assert thread(("Ann", f"{more}\n\nThanks for any clues!")).status == "unanswered"


def test_a_quoted_digest_is_no_answer():
    digest = f"Send submissions to the list.\n\nToday's Topics:\n\n1. Held\n\n{CHMOD}"
    text = f"Thanks, I am glad to help with the manual.\n\n{quote('Pool', digest)}"
    derived = derive([post(0, "Ann", text, parent=9), post(1, "Bob", UPGRADE)])
    assert [(answer.post, answer.quoted) for answer in derived.answers] == [("p1", False)]
