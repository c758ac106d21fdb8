"""Telling a message's own words from its logs, config, quotes and signature."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb import quotes, zones

LOG = "01/05 10:00:01 ERROR: Failed to open 'out.txt': Permission denied (errno 13)"
FOOTER = """\
_______________________________________________
Pool-users mailing list
To unsubscribe, send a message to pool-users-request@example.org with a
subject: Unsubscribe
You can also unsubscribe by visiting
https://lists.example.org/mailman/listinfo/pool-users

The archives can be found at:
https://lists.example.org/archive/pool-users/"""
STUB = """\
-------------- next part --------------
An HTML attachment was scrubbed...
URL: <http://lists.example.org/attachments/1.html>"""
NOTICE = """\
This message and its attachments are confidential, and meant for the
intended recipient alone."""
OUTLOOK = "From: Ann Example\nSent: Monday, January 5, 2015 10:00\nTo: Pool\nSubject: Held\n"
LINES = [
    *("", " ", "-- ", "Thanks,", "Ann", "It fails.", "> old", ">> older", ">From me", "| bar"),
    *("Ann wrote:", "universe = vanilla", "$ condor_q", LOG, "_" * 30, FOOTER, STUB, OUTLOOK),
]
mails = st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=20).map("\n".join)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def split(text):
    return [(zone.kind, zone.text.strip()) for zone in zones.split(text)]


@seeded
@given(mails)
def test_zones_joined_by_newlines_give_back_the_text(text):
    assert "\n".join(zone.text for zone in zones.split(text)) == text


@seeded
@given(mails, mails)
def test_a_log_line_is_never_lost_to_a_signature(before, after):
    holders = [kind for kind, text in split(f"{before}\n{LOG}\n{after}") if LOG in text]
    assert holders
    assert "signature" not in holders


@seeded
@given(st.lists(st.from_regex(r"[a-z][a-z ]{0,20}", fullmatch=True), min_size=1), st.integers(1, 9))
def test_quoting_at_any_depth_is_recognised_and_undone(lines, depth):
    quote = "\n".join("> " * depth + line for line in lines)
    assert split(f"Ann wrote:\n{quote}") == [("quote", f"Ann wrote:\n{quote}".strip())]
    assert quotes.unquote(quote) == "\n".join(lines)


@seeded
@given(mails)
def test_a_quotes_blocks_hold_each_of_its_lines_once(text):
    lines = text.split("\n")
    assert [line for block in quotes.blocks(text) for line in lines[block.lines]] == lines


def test_a_question_splits_into_prose_config_log_and_signature():
    submit = "# job.sub\nuniverse = vanilla\n+Project = 1\nrequirements = A && \\\n  B\nqueue 2"
    signature = "Thanks,\nAnn\n-- \nExample Institute"
    assert split(f"It fails.\n{submit}\n\n{LOG}\nWhat now?\n\n{signature}") == [
        ("prose", "It fails."),
        ("config", submit),
        ("log", LOG),
        ("prose", "What now?"),
        ("signature", signature),
    ]


@pytest.mark.parametrize(
    "log",
    [
        "01/05 10:00:01 Failed to\nopen '/data/std\nout' as standard output 01/05\n10:00:02 Bye",
        "01/05 10:00:01 Failed to open '/data/co\\\n\nndor.out'\n\n01/05 10:00:02 Exiting",
        "007 (12.000.000) 01/05 10:00:01 Shadow exception!\n\tError from slot1@node7: gone\n...",
        "[ann@submit jobs]$ condor_q -hold\nID OWNER HELD_SINCE",
        "> library(maps)\nError in library(maps) : there is no package",
        ">>> import htcondor\nTraceback (most recent call last):",
        "> condor_status -any\nFailed to connect",
    ],
)
def test_wrapped_logs_and_sessions_at_a_prompt_are_one_log(log):
    assert split(f"I get this:\n\n{log}") == [("prose", "I get this:"), ("log", log)]


@pytest.mark.parametrize(
    "attribution",
    [
        "On Mon, 5 Jan 2015, Ann Example wrote:",
        "On Mon, Jan 5, 2015 at 10:00 AM, Ann Example\n<ann@example.org> wrote:\n",
        "Le 05/01/2015 à 10:00, Ann Example a écrit :",
        "Am 05.01.2015 um 10:00 schrieb Ann Example:",
        "2015/1/5 Ann Example <ann@example.org>",
        "Quoting Ann Example <ann at example.org>:",
        f"-----Original Message-----\n{OUTLOOK}",
    ],
)
def test_an_attribution_belongs_to_its_quote(attribution):
    quote = f"{attribution}\n> It fails."
    assert split(f"Hello.\n{quote}\nTry again.") == [
        ("prose", "Hello."),
        ("quote", quote),
        ("prose", "Try again."),
    ]


@pytest.mark.parametrize("line", ["On your remote host, run:", "This is what I wrote:"])
def test_an_instruction_is_not_an_attribution(line):
    assert split(f"{line}\n> hostname and so on")[0] == ("prose", line)
    assert split(f"{line}\n\n  condor_reconfig") == [("prose", line), ("log", "condor_reconfig")]


def test_an_escaped_from_line_is_not_a_quote():
    own = ">From what I see, it is the firewall."
    assert split(f"> Why?\n\n{own}") == [("quote", "> Why?"), ("prose", own)]


@pytest.mark.parametrize(
    "opening",
    [
        OUTLOOK,
        f"{'_' * 32}\n{OUTLOOK}",
        f"-----Original Message-----\n{OUTLOOK}",
        "Von: Ann Example\nGesendet: Montag, 5. Januar 2015\nBetreff: Held\n",
        "On 5 Jan 2015, at 10:00, Ann Example wrote:\n",
    ],
)
def test_an_unmarked_quote_is_not_the_replys_own_words(opening):
    quote = f"{opening}\nIt fails.\n{LOG}"
    assert split(f"Try again.\n\n{quote}") == [("prose", "Try again."), ("quote", quote)]


def test_a_reply_below_an_unmarked_quote_is_kept():
    kinds = split("On 5 Jan 2015, Ann wrote:\nIt fails.\n\nTry again.")
    assert kinds[-1] == ("prose", "It fails.\n\nTry again.")


def test_a_bar_marks_a_quote_only_after_an_attribution():
    assert split("Ann wrote:\n| It fails.\n\nTry again.")[0] == ("quote", "Ann wrote:\n| It fails.")
    assert split("| Name | Memory |") == [("prose", "| Name | Memory |")]


def test_the_unmarked_end_of_a_wrapped_line_stays_in_its_quote():
    quote = f"> {'a long line ' * 6}\nends here\n> and more"
    assert split(quote) == [("quote", quote)]


@pytest.mark.parametrize(
    "footer",
    [
        FOOTER,
        STUB,
        NOTICE,
        f"{'_' * 47}\nPool mailing list -- pool@example.org\nTo unsubscribe send an email to us",
        "Sent from my phone",
        "Get Outlook for iOS<https://example.org/app>",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1",
    ],
)
def test_a_footer_ends_before_a_log_attached_below_it(footer):
    assert split(f"It fails.\n{footer}\n{LOG}") == [
        ("prose", "It fails."),
        ("signature", footer),
        ("log", LOG),
    ]


@pytest.mark.parametrize(
    "ending",
    [
        f"{'_' * 40}\nHere is the log:\n\n{LOG}",
        "-- \nAnn\n\nPS: only on Windows",
        "Cheers,\nAnn\n\n[1] https://www.example.org/manual",
        "Thanks!\nthat was it",
        "--\nSTART = True",
    ],
)
def test_substance_below_a_rule_or_a_farewell_is_no_signature(ending):
    assert "signature" not in dict(split(f"It fails.\n\n{ending}"))


def test_contact_details_between_rules_are_a_signature():
    card = f"{'-' * 30}\nExample Institute\nTel: +1 555 0100\n{'-' * 30}"
    assert split(f"It fails.\n\n{card}") == [("prose", "It fails."), ("signature", card)]


def test_a_megabyte_line_and_thousands_of_quote_marks_are_read():
    quote, line = "> " * 5000 + "deep", "word " * 200_000 + "end"
    assert split(f"{quote}\n{line}") == [("quote", quote), ("prose", line)]
    assert quotes.unquote(quote) == "deep"


@pytest.mark.parametrize("code", ["```text\nit went wrong\n\nand stopped\n```", "`it went wrong`"])
def test_markdown_code_is_a_log(code):
    assert split(f"It says:\n{code}\nWhy?") == [
        ("prose", "It says:"),
        ("log", code),
        ("prose", "Why?"),
    ]
