import errno
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.codes import numbered, tables
from kb.codes import MAX_CODES, decode, explain


def brief(codes):
    return [(code.kind, code.number, code.name) for code in codes]


def names(codes):
    return [code.name for code in codes]


@pytest.mark.parametrize(
    "text",
    [
        "\tCode 13 Subcode 2",
        "> Code 13\r\n Subcode 2",
        "Job 52.0 going into Hold state (code 13,2): Transfer input files failure",
        "HoldReasonCode = 13\r\nHoldReasonSubCode = 2",
        "> LastHoldReasonCode = 13\n> LastHoldReasonSubCode = 2",
        " ID  OWNER  HELD_SINCE  CODE/SUB HOLD_REASON\n 52.0  ada  3/14 09:26   13/2  Transfer",
    ],
)
def test_a_hold_is_read_wherever_it_is_written(text):
    assert brief(decode(text)) == [
        ("hold code", "13", "TransferInputError"),
        ("hold subcode", "2", "ENOENT"),
    ]


@pytest.mark.parametrize(
    ("code", "subcode", "name"),
    [
        (6, 8, "ENOEXEC"),
        (6, 193, "ERROR_BAD_EXE_FORMAT"),
        (12, 62, "ETIME"),
        (13, 256, "PluginExit"),
        (13, -1001, "FileTransferPluginNotFound"),
        (19, 2, "HookStatus"),
        (19, -9, "SIGKILL"),
        (21, 102, "MemoryExceeded"),
        (21, 2, "Chosen"),
        (26, 102, "Chosen"),
        (34, 104, "Disk"),
        (2, 7, "GramError"),
    ],
)
def test_a_subcode_means_what_its_code_says(code, subcode, name):
    assert brief(decode(f"Code {code} Subcode {subcode}"))[1:] == [
        ("hold subcode", str(subcode), name)
    ]


def test_a_plugins_exit_status_is_taken_out_of_the_subcode():
    assert "exited with status 11." in decode("Code 13 Subcode 2816")[1].meaning


def test_subcode_zero_adds_nothing():
    assert names(decode("Code 3 Subcode 0")) == ["JobPolicy"]


@pytest.mark.parametrize(
    ("text", "kind", "number", "name"),
    [
        ("Got vacate code=1011 subcode=0", "vacate code", "1011", "StartdPreemptExpression"),
        ("(errno=8: 'Exec format error')", "errno", "8", "ENOEXEC"),
        ("failed, errno = 28", "errno", "28", "ENOSPC"),
        ("recv() returned -1, errno = 10054", "Windows error", "10054", "WSAECONNRESET"),
        ("CreateProcess failed, errno=5", "Windows error", "5", "ERROR_ACCESS_DENIED"),
        ("registry (last-error = 2).", "Windows error", "2", "ERROR_FILE_NOT_FOUND"),
        ("bind failed: WSAError = 10048", "Windows error", "10048", "WSAEADDRINUSE"),
        ("(return value -1073741515)", "NTSTATUS", "0xC0000135", "STATUS_DLL_NOT_FOUND"),
        ("exit code 3221225477", "NTSTATUS", "0xC0000005", "STATUS_ACCESS_VIOLATION"),
        ("(0) Abnormal termination (signal 11)", "signal", "11", "SIGSEGV"),
        ("Process exited, pid=41, signal=9", "signal", "9", "SIGKILL"),
        ("Process exited, pid=41, status=127", "exit status", "127", "NotFound"),
        ("(1) Normal termination (return value 137)", "exit status", "137", "SIGKILL"),
        ('SECMAN:2010:Received "DENIED"', "SECMAN", "2010", "AUTHORIZATION_FAILED"),
        ("CEDAR:6001:Failed to connect", "CEDAR", "6001", "CONNECT_FAILED"),
        ("012 (052.000.000) 03/14 09:26:53 Job was held.", "event", "012", "JobHeld"),
        ("JobStatus = 5", "job status", "5", "Held"),
    ],
)
def test_each_kind_of_code_is_found(text, kind, number, name):
    assert brief(decode(text)) == [(kind, number, name)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("**** condor_shadow (condor_SHADOW) pid 41 EXITING WITH STATUS 4", "JOB_EXCEPTION"),
        ("Shadow pid 41 for job 52.0 exited with status 107", "JOB_SHOULD_REQUEUE"),
        ("The SCHEDD (pid 41) exited with status 4", "EXIT_EXCEPTION"),
        ("**** condor_dagman (condor_DAGMAN) pid 41 EXITING WITH STATUS 1", "EXIT_ERROR"),
    ],
)
def test_an_exit_code_is_read_by_who_exited(text, name):
    assert names(decode(text)) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "Job 52.0 terminated: exited with status 107",
        "DoUpload: (Condor error code 13, subcode 2)",
        "FS:1004:Unable to lstat(/tmp/FS_XXXa1b2c3)",
        "periodic_hold = JobStatus == 2",
        "LastJobStatus = 1",
        "09:26 3/14 we met",
        "errno " + "1" * 5000,
    ],
)
def test_numbers_that_only_look_like_codes_are_left_alone(text):
    assert decode(text) == []


@pytest.mark.parametrize("clue", ["/var/log/condor/SchedLog", "No locks available"])
def test_an_errno_known_to_be_from_linux_is_not_qualified(clue):
    (code,) = decode(f"{clue}: errno 37")
    assert (code.name, code.meaning.startswith("On ")) == ("ENOLCK", False)


@pytest.mark.parametrize(
    ("clue", "name"),
    [
        ("$CondorPlatform: X86_64-LINUX_RHEL5 $", "EDEADLK ENAMETOOLONG"),
        ("$CondorPlatform: x86_64_macOS13 $", "EAGAIN EINPROGRESS"),
    ],
)
def test_errno_follows_the_platform_in_the_paste(clue, name):
    assert names(decode(f"{clue}\nerrno 35\nerrno 36")) == name.split()


def test_errno_follows_the_windows_runtime_beside_a_drive_letter():
    assert names(decode(r"C:\condor\execute: errno 41")) == ["ENOTEMPTY"]


def test_the_error_text_outranks_the_platform():
    text = "/etc/condor/condor_config\nConnection refused (connect errno = 61)"
    assert names(decode(text)) == ["ECONNREFUSED"]


def test_without_a_clue_each_platform_is_named():
    assert [(code.name, code.meaning.split(":")[0]) for code in decode("signal 10")] == [
        ("SIGBUS", "On macOS"),
        ("SIGUSR1", "On Linux"),
    ]


def test_codes_come_once_with_routine_ones_last():
    log = """\
000 (052.000.000) 03/14 09:26:50 Job submitted from host: <192.0.2.5:9618>
001 (052.000.000) 03/14 09:26:52 Job executing on host: <192.0.2.7:9618>
012 (052.000.000) 03/14 09:26:53 Job was held.
\tCode 34 Subcode 102
"""
    assert names(decode(log * 3)) == ["JobOutOfResources", "Memory", "JobHeld", "Submit", "Execute"]


def test_the_limit_drops_routine_codes_first():
    text = "(pid 41) exited with status 0\n" + "".join(f"Code {n} Subcode 0\n" for n in range(30))
    assert [code.kind for code in decode(text)] == ["hold code"] * MAX_CODES


def test_mail_without_codes_does_not_load_the_tables():
    script = (
        "from corpus.codes import tables; from kb.codes import decode;"
        "decode('My 3 jobs stay idle (since 10:30).'); print(tables.cache_info().misses)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("hold 13 2", "TransferInputError ENOENT"),
        ("Hold code 13, subcode 2", "TransferInputError ENOENT"),
        ("13/2", "TransferInputError ENOENT"),
        ("hold 19 -9", "HookPrepareJobFailure SIGKILL"),
        ("HoldReasonCode = 26", "SystemPolicy"),
        (" errno  13\n", "EACCES"),
        ("signal 9", "SIGKILL"),
        ("sigkill", "SIGKILL"),
        ("ENOSPC", "ENOSPC"),
        ("event 012", "JobHeld"),
        ("exit 107", "JOB_SHOULD_REQUEUE"),
        ("exit code 139", "SIGSEGV"),
        ("0xC0000135", "STATUS_DLL_NOT_FOUND"),
        ("-1073741515", "STATUS_DLL_NOT_FOUND"),
        ("windows error 5", "ERROR_ACCESS_DENIED"),
        ("SECMAN:2007", "COMMUNICATIONS_ERROR"),
        ("13", "TransferInputError EACCES SIGPIPE JobReleased"),
        ("Failed to open 'a.out': Permission denied (errno 13)", "EACCES"),
        ("hold 999", ""),
        ("", ""),
    ],
)
def test_explain_answers_what_a_person_types(question, expected):
    assert names(explain(question)) == expected.split()


def test_a_name_is_explained_with_its_number_on_each_platform():
    assert sorted(code.number for code in explain("ECONNREFUSED")) == ["111", "61"]


def test_no_table_gives_one_number_two_meanings_on_one_platform():
    for kind in tables():
        for number, entries in numbered(kind).items():
            claims = [entry.platforms(number) for entry in entries]
            platforms = [platform for claim in claims for platform in claim]
            assert len(entries) == 1 or all(claims), (kind, number)
            assert len(platforms) == len(set(platforms)), (kind, number)


def test_every_way_of_reading_a_subcode_is_understood():
    for entry in tables()["hold code"] + tables()["vacate code"]:
        if entry.subcode:
            assert len(explain(f"hold {entry.number} 104")) == 2, entry.name


@pytest.mark.skipif(sys.platform != "linux", reason="compares with Linux's own numbers")
def test_linux_numbers_agree_with_the_system():
    def on_linux(entry):
        return entry.number if isinstance(entry.number, int) else entry.number["Linux"]

    for entry in tables()["signal"]:
        assert on_linux(entry) == signal.Signals[entry.name]
    for entry in tables()["errno"]:
        if entry.text:
            assert on_linux(entry) == getattr(errno, entry.name)
            assert os.strerror(on_linux(entry)).startswith(entry.text)


WORDS = ["Code ", " Subcode ", "errno=", "signal ", "hold ", "exit ", "0x", "-", "/", " ", "\n"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(WORDS) | st.integers(0, 300).map(str) | st.text(max_size=3)))
def test_any_text_gives_distinct_codes_within_the_limit(parts):
    for read in (decode, explain):
        codes = read("".join(parts))
        assert len(set(codes)) == len(codes) <= MAX_CODES
