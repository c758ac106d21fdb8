"""How a reply is laid out on the screen."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cli.diagnosis import diagnosis
from cli.layout import Screen
from corpus.notes import load
from kb.codes import Code
from search.reply import SUMMARIES, Answer, Error, MatchedLine, Reply, Result

LONG = "Failed to open " + "/a/long/path" * 40 + " as standard output (errno 2)"
SENTENCES = "This is a sentence that the mailer did not wrap. " * 4


def result(id="abc", text="Restart it.", confidence="strong", kind="thread", **fields):
    return Result(
        id=id,
        kind=kind,
        subject=fields.pop("subject", f"About {id}"),
        status="solved",
        confidence=confidence,
        answer=text and Answer(message_id="a", text=text, why="the asker confirmed it"),
        **fields,
    )


def lines(*results, verdict="found", screen=None, **fields):
    fields.setdefault("fix", results[0].id)
    reply = Reply(verdict=verdict, summary=SUMMARIES[verdict], results=results, **fields)
    rows = diagnosis(reply, screen or Screen(), "condor-kb show", whole=False)
    return ["".join(span.text for span in row) for row in rows]


def crowded(best, screen):
    others = [result(f"other{n}", subject=SENTENCES) for n in range(9)]
    errors = [Error(LONG, "", 1200, (other,)) for other in others]
    codes = [Code("errno", str(n), "ENAME", SENTENCES) for n in range(20)]
    return lines(best, *others, errors=errors, codes=codes, screen=screen)


@pytest.mark.parametrize("screen", [Screen(), Screen(80, 24), Screen(60, 30), Screen(100, 40)])
def test_the_most_crowded_reply_fits_the_screen(screen):
    pairs = (MatchedLine(LONG, LONG),)
    shown = crowded(result(text="Do this.\n" * 99, subject=SENTENCES, matched_lines=pairs), screen)
    assert len(shown) <= screen.height
    assert max(map(len, shown)) <= screen.width
    assert shown[shown.index("  [...]") + 1] == "  More: condor-kb show abc"
    assert any(line.startswith("Your line") and line.endswith("(errno 2)") for line in shown)


def test_every_notes_fix_is_shown_whole_beside_its_matched_line():
    for note in load():
        text = f"{note.cause}\n\n{note.fix}"
        best = result(note.id, text, kind="note", matched_lines=(MatchedLine(LONG, LONG),))
        shown = lines(best, result("other"))
        assert "".join(note.fix.split()) in "".join("".join(shown).split()), note.id


def test_weak_matches_are_listed_as_such_and_without_their_answers():
    assert lines(result(confidence="weak"), verdict="unknown", fix=None)[2:] == [
        "Weak matches, to read with condor-kb show ID",
        "  abc  About abc (weak, solved)",
    ]


def test_a_possible_match_is_called_so():
    assert "Possible fix: About abc" in lines(result(confidence="possible"), verdict="unsure")


def test_a_result_that_ranks_above_the_fix_is_still_listed():
    shown = lines(result("silent", None), result("helpful"), fix="helpful")
    assert "Likely fix: About helpful" in shown
    assert shown[-1] == "  silent  About silent (strong, solved)"


def test_advice_for_a_far_older_version_is_flagged():
    assert "far older" in " ".join(lines(result(version="6.8.0", outdated=True)))


def test_a_healthy_log_lists_its_harmless_lines_and_no_weak_results():
    shown = lines(result(confidence="weak"), verdict="healthy", fix=None, harmless=["No big deal"])
    assert shown == [SUMMARIES["healthy"], "", "Harmless   No big deal"]


def test_distinct_errors_have_counts_and_their_own_matches():
    stamped = "01/04/24 18:08:51 (pid:28441) Disk full"
    errors = (Error(stamped, "", 1200, (result("d"),)), Error("Odd", "", 1, ()))
    shown = lines(result(), errors=errors)
    assert shown[-4:] == [
        "2 distinct errors",
        "1,200x Disk full",
        "       d  About d (strong, solved)",
        "    1x Odd",
    ]


def test_a_second_fault_keeps_its_match_on_a_small_screen():
    errors = (Error("Odd", "", 2, (result(),)), Error("Disk full", "", 1, (result("d"),)))
    shown = lines(result(text="Do this.\n" * 30), errors=errors, screen=Screen(80, 22))
    assert (len(shown), shown[-1]) == (22, "       d  About d (strong, solved)")


def test_an_errors_match_is_not_listed_again():
    errors = (Error("Odd", "", 2, (result(),)), Error("Disk full", "", 1, (result("d"),)))
    shown = lines(result(), result("d"), errors=errors)
    assert sum("About d" in line for line in shown) == 1


def test_another_fault_comes_before_other_wordings_of_the_first():
    echoes = [Error(f"Wording {n}", "", 1, (result(),)) for n in range(8)]
    shown = lines(result(), errors=[*echoes, Error("Disk full", "", 2, (result("d"),))])
    assert shown[-7:-3] == [
        "9 distinct errors (5 shown; --json has all)",
        "    1x Wording 0",
        "    2x Disk full",
        "       d  About d (strong, solved)",
    ]


@pytest.mark.parametrize(
    "command",
    [
        'START = (Owner == "ann") && (Machine != "it is not this one") && (KeyboardIdle > 15 * 60)',
        "condor_q -constraint 'JobStatus == 5' -autoformat ClusterId HoldReason HoldReasonCode",
        "sudo apt-get install libfirst-dev libsecond-dev libthird-dev libfourth-dev libfifth-dev",
        '$ echo "this is a line that the shell has to be given in one piece, and not in two"',
    ],
)
def test_commands_keep_their_line_while_sentences_are_wrapped(command):
    for kind, line in (("thread", command), ("note", f"    {command}")):
        shown = lines(result(text=f"{SENTENCES}\n\n{line}", kind=kind))
        assert [row for row in shown if len(row) > 80] == [f"  {line}"]


def test_inline_code_is_not_broken_across_lines():
    shown = lines(result(text="word " * 14 + "`condor_q -hold -wide` and so on", kind="note"))
    assert "  `condor_q -hold -wide` and so on" in shown


def test_a_block_of_commands_is_not_cut_in_half():
    text = "Do this:\n" + "    step\n" * 40
    assert not any("step" in line for line in lines(result(text=text, kind="note")))


@settings(derandomize=True, deadline=None)
@given(st.text("ab /.", max_size=400), st.integers(1, 2), st.integers(40, 100))
def test_labelled_text_keeps_to_its_rows(text, most, width):
    screen = Screen(width)
    assert screen.rows_taken(screen.labelled("Your line  ", text, most)) <= most
