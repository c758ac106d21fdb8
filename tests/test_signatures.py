"""Log lines are recovered from damage, and reduced to what decides the fault."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb import htcondor
from kb.lines import statements
from kb.severity import error_signatures, read
from kb.signatures import signature

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)

OPEN = "Failed to open '{}' as standard output: Permission denied (errno 13)"
OPEN_SIGNATURE = "failed to open * as standard output permission denied errno 13"
LOG = f"""03/14 09:26:53 (pid:77) Starting a VANILLA universe job with ID: 52.0
03/14 09:26:53 (pid:77) IWD: /srv/projects/weather/forecasts/spring/ensemble/member-a
03/14 09:26:54 (pid:77) {OPEN.format("/srv/projects/weather/forecasts/spring/a.out")}
03/14 09:26:54 (pid:77) Failed to open some/all of the std files...
03/14 09:26:54 (pid:77) Failed to start job, exiting"""


def cut(text, width):
    rows = text.split("\n")
    return "\n".join(row[at : at + width] for row in rows for at in range(0, len(row), width))


def each_line(form):
    return lambda text: "\n".join(form.format(row) for row in text.split("\n"))


DAMAGE = {
    "reflowed": lambda text: textwrap.fill(" ".join(text.split()), 70, break_on_hyphens=False),
    "on one line": lambda text: text.replace("\n", " "),
    "cut at 80": lambda text: cut(text, 80),
    "cut at 50": lambda text: cut(text, 50),
    "quoted": each_line("> > {}"),
    "double-spaced": lambda text: text.replace("\n", "\n\n"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "curly quotes": lambda text: text.replace(" '", " ‘").replace("' ", "’ "),
    "coloured": each_line("\x1b[1;31m{}\x1b[0m"),
    "syslog": each_line("Mar 14 09:26:53 node7 condor_starter[77]: {}"),
    "container": each_line("execute_1  | {}"),
    "backslash wrap": lambda text: text.replace("spring/a.out", "spr\\\n\ning/a.out"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_log_gives_the_same_error(damage):
    assert error_signatures(DAMAGE[damage](LOG)) == [OPEN_SIGNATURE]


@pytest.mark.parametrize(
    "before",
    [
        "",
        "12/15 17:15:28 ",
        "12/15/24 17:15:28.123 (fd:13) (pid:23771) (D_ALWAYS:2|D_FAILURE) ",
        "2024-12-15T17:15:28Z ",
        "1734282928 (tid:4) ",
        "12/15 17:15:28 (628.0) (11663): ",
        "\tError from slot1_1@node7.example.org: ",
        "Hold reason: Error from starter on vm1@xxxxxxxx: ",
        'HoldReason = "',
        " 52.0   ada            3/14 09:26 Error from slot2@n1: ",
    ],
)
def test_where_a_fault_is_reported_does_not_change_its_signature(before):
    assert signature(before + OPEN.format("/a/b.out")) == OPEN_SIGNATURE


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("cannot read (errno 13)", "cannot read (errno 2)"),
        ("exited with status 1", "exited with status 127"),
        ("Process exited, pid=7, signal=9", "Process exited, pid=7, signal=11"),
        ("Code 12 Subcode 2", "Code 12 Subcode 13"),
        ("SECMAN:2007:Failed", "SECMAN:2010:Failed"),
        ("Invalid MAX_JOBS_RUNNING", "Invalid MAX_JOBS_SUBMITTED"),
        ("file is readable", "file is not readable"),
        ("[3]  0  TARGET.Disk >= RequestDisk", "[3]  8  TARGET.Disk >= RequestDisk"),
        ("[3]  0  TARGET.Disk >= 1", "[3]  0  TARGET.Memory >= 1"),
        ("Running job as user nobody", "Running job as user ada"),
        ("last error 0xc0000135", "last error 0xc0000005"),
    ],
)
def test_what_decides_a_fault_is_kept(one, other):
    assert signature(one) != signature(other)


names = st.from_regex(r"[a-z]{1,8}[0-9]{0,3}", fullmatch=True).filter(lambda name: name != "my")
paths = st.one_of(
    st.lists(names, min_size=1, max_size=4).map(lambda parts: "/" + "/".join(parts)),
    st.lists(names, min_size=1, max_size=4).map(lambda parts: "C:\\" + "\\".join(parts)),
)


@seeded
@given(paths, names, st.ip_addresses(v=4), st.integers(1, 10**6))
def test_what_varies_is_masked(path, host, address, number):
    line = (
        f"Job {number}.0 on slot{number}@{host}.example.org <{address}:{number}?sock={host}> "
        f"cannot write {number} bytes to {path} (errno 28) at line {number} in file {host}.cpp"
    )
    assert signature(line) == "job * on * can not write * bytes to * errno 28"


@seeded
@given(st.text(st.sampled_from(list("ab1 \n\t>.:/()\\-'E*\x1b[\u2028é")), max_size=300))
def test_any_text_reads_as_distinct_lines_with_weights(text):
    lines = read(text)
    assert len({line.tokens for line in lines}) == len(lines)
    assert all(line.tokens and 0 <= line.weight <= line.severity <= 1 for line in lines)


@seeded
@given(st.lists(names, min_size=1, max_size=60), st.integers(62, 90))
def test_wrapping_at_spaces_loses_no_letters(words, width):
    wrapped = textwrap.fill(" ".join(words), width)
    assert "".join(statements(wrapped)).replace(" ", "") == "".join(words)


def test_a_question_after_a_pasted_line_stays_apart():
    line = "03/02/15 09:00:01 ERROR: cannot go on, the ledger is corrupt"
    assert statements(f"{line}\n\nWhat can I do?") == [line, "What can I do?"]


def test_repeats_are_one_line_with_a_count():
    (line,) = read("\n".join(f"03/14 09:26:{n:02} {OPEN.format(f'/a/{n}')}" for n in range(40)))
    assert (line.signature, line.count) == (OPEN_SIGNATURE, 40)


def test_a_long_log_keeps_errors_that_differ_only_in_their_code():
    rows = [f"03/14 09:26:53 Polled {n} queues" for n in range(5000)]
    rows[2000:2000] = [
        "03/14 09:26:53 Lost ledger, errno 5",
        "03/14 09:26:53 Lost ledger, errno 28",
    ]
    assert error_signatures("\n".join(rows)) == ["lost ledger errno 5", "lost ledger errno 28"]


def test_a_harmless_line_is_no_error_but_one_made_of_its_phrases_is():
    harmless = "Failed to open '.update.ad' to read update ad: No such file or directory (2)."
    assert error_signatures(harmless) == []
    assert error_signatures("cat: a.txt: No such file or directory") == [
        "cat * no such file or directory"
    ]


def test_versions_are_found_and_compared_across_the_jump_in_numbering():
    text = "$CondorVersion: 6.7.18 Mar 22 2006 $ and HTCondor 23.0.1, on Python 3.11.2"
    assert htcondor.versions(text) == ["6.7.18", "23.0.1"]
    assert htcondor.far_older("8.8.5", "23.0.1")
    assert not htcondor.far_older("10.0.9", "23.0.1")


def test_a_file_with_a_capital_in_its_extension_is_masked_like_any_other():
    lines = (f"processing vignette '{name}' failed" for name in ("intro.Rmd", "a-2.Rmd", "b.txt"))
    assert set(map(signature, lines)) == {"processing vignette * failed"}


def test_a_shells_report_of_an_errno_is_generic():
    assert read("/a/run.sh: line 2: ./t.sh: Permission denied")[0].is_generic
