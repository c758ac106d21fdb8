"""Masking addresses for the page, and redacting a log for a post."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.addresses import mask
from kb.redact import redact

seeded = settings(derandomize=True, deadline=None, max_examples=200)
names = st.from_regex(r"[a-z]{2,8}[._+-][a-z0-9]{1,8}", fullmatch=True).map("ann{}".format)
hosts = st.from_regex(r"([a-z][a-z0-9-]{1,8}\.){1,3}(org|edu|de)", fullmatch=True)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to ann@example.org.", "Write to ann@…."),
        ("On Monday, Ann <ann at example.org> wrote:", "On Monday, Ann <ann@…> wrote:"),
        ("From: ann at example.org (Ann)", "From: ann@… (Ann)"),
        ("Ann <ann using example.org>", "Ann <ann@…>"),
        ("@nn @end|ng |rom ex@mp|e@org (Ann)", "@nn@… (Ann)"),
        ("ann [at] example [dot] org", "ann@…"),
        ("> Ann <ann at\n> example.org> wrote:", "> Ann <ann@…> wrote:"),
        (r"ann\@example.org", r"ann\@…"),
        ("ann(at)example.org", "ann@…"),
        ("ann AT example DOT org", "ann@…"),
        ("ann at example dot org", "ann@…"),
        ("ann @ example.org", "ann@…"),
        ("<mailto:ann@example.org?subject=Held>", "<mailto:ann@…?subject=Held>"),
        ("https://example.org/?to=ann%40example.org", "https://example.org/?to=ann@…"),
        ("In <4582D2A1.30@localhost> you said", "In <4582D2A1.30@…> you said"),
        ('"Ann E"@example.org', '"Ann E"@…'),
        ("anné@exämple.org", "anné@…"),
        ("notify_user = ann@example.org", "notify_user = ann@…"),
        ("slotmachine@example.org", "slotmachine@…"),
        ("_ann@example.org_ or _ann at example.de_", "_ann@…_ or _ann@…_"),
        ("ann@example.org--she knows", "ann@…--she knows"),
        ("> write to ann@\n> example.org", "> write to ann@…"),
        ("ann at example.sehttp://www.example.se", "ann@…://www.example.se"),
        ("https://example.org/?u=ann%2540example.org", "https://example.org/?u=ann@…"),
        ("https://example.org/__?to=ann*40example.org__;", "https://example.org/__?to=ann@…__;"),
        ("ann&#64;example.org", "ann@…"),
    ],
)
def test_an_address_is_masked_in_any_spelling(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Error from slot1@node7: gone",
        "slot1_2@node7.example.org and <slot1@node7>",
        "vm1@node7.example.org",
        "slot1@glidein_12_34@node7.example.org",
        "user=condor@example.org condor_pool@example.org unauthenticated@unmapped",
        "Error from slot1 at node7.example.org",
        "[ann@submit jobs]$ condor_q",
        "Have a look at example.org, or at www.example.org",
        "It stops at line 12 at os_proc.cpp, or at setup.py",
        "Build it using install.libs.R or using devtools.io",
        "START @=end and @property",
        "It stops at os.do_exec, or breaks at job.is_done",
    ],
)
def test_slots_daemons_and_sentences_are_left_alone(text):
    assert mask(text) == text


@seeded
@given(names, st.sampled_from(["@", " at ", " [at] ", "%40"]), hosts)
def test_no_host_of_a_persons_address_is_left(name, sign, host):
    assert mask(f"Ann <{name}{sign}{host}> wrote:") == f"Ann <{name}@…> wrote:"


@seeded
@given(st.integers(1, 999), hosts)
def test_any_slot_keeps_its_host(slot, host):
    assert mask(f"from slot1_{slot}@{host}: gone") == f"from slot1_{slot}@{host}: gone"


@seeded
@given(st.lists(st.sampled_from(["ann", "@", " at ", "example.org", "slot1", " ", "<", ">"])))
def test_masking_twice_changes_nothing(parts):
    once = mask("".join(parts))
    assert mask(once) == once


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (
            "Error from slot1_2@node7.example.org: node7 cannot open '/home/ann/in.dat' (errno 13)",
            "Error from slot1_2@HOST1: HOST1 cannot open '/home/USER1/in.dat' (errno 13)",
        ),
        (
            "Failed to connect to <192.0.2.7:9618?addrs=192.0.2.7-9618&alias=cm.example.org>",
            "Failed to connect to <IP1:9618>",
        ),
        ("from 192.0.2.7, not 192.0.2.8 or [2001:db8::7]", "from IP1, not IP2 or [IP3]"),
        (
            "DENIED to ann@example.org, not condor@example.net",
            "DENIED to USER1@HOST1, not condor@HOST2",
        ),
        ("Write to ann at example.org", "Write to USER1@…"),
        (
            r"C:\Users\ann\job.bat was removed by user ann",
            r"C:\Users\USER1\job.bat was removed by user USER1",
        ),
        (
            "/afs/x/user/a/ann/in /global/homes/b/bob",
            "/afs/x/user/a/USER1/in /global/homes/b/USER2",
        ),
        ("/scratch/ann/in /nfs/users2/bob/out", "/scratch/USER1/in /nfs/users2/USER2/out"),
        ("failure at access point ap40 while", "failure at access point HOST1 while"),
        ("12.0   ann   1/5 10:00 Held", "12.0   USER1   1/5 10:00 Held"),
        ('Owner = "ann"\nCONDOR_HOST = boss', 'Owner = "USER1"\nCONDOR_HOST = HOST1'),
        ("[ann@login2 jobs]$ ls ann_out", "[USER1@HOST1 jobs]$ ls USER1_out"),
        ("claim <192.0.2.7:9618>#1420452000#3#[Crypto=AES;]0a1b2c", "claim <IP1:9618>#REDACTED"),
        ("token eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.c2ln bad", "token REDACTED bad"),
        ("DB_PASSWORD=opensesame ./run", "DB_PASSWORD=REDACTED ./run"),
        ("DB_PASS=hunter2 PGPASS=b MY_KEY=/c", "DB_PASS=REDACTED PGPASS=REDACTED MY_KEY=REDACTED"),
        ("SECRET_KEY_BASE='open sesame' ./run", "SECRET_KEY_BASE='REDACTED' ./run"),
        ("get --token s3cr3tvalue99 --all", "get --token REDACTED --all"),
        ("get --api-key sk-proj-AbCdEf123456", "get --api-key REDACTED"),
        ("['get', '--password', 'sesame']", "['get', '--password', 'REDACTED']"),
        ('{"apiKey": "open sesame"}', '{"apiKey": "REDACTED"}'),
        ("X-Api-Key: abc123 refused", "X-Api-Key: REDACTED refused"),
        ("curl -u ann:sesame; mysql -psesame", "curl -u REDACTED mysql -pREDACTED"),
        ("bad hf_AbCdEfGhIjKlMnOp or q7Lx9Zr2mWp4TtYvBn8K", "bad REDACTED or REDACTED"),
        ("/afs/cern.ch/work/m/mgarcia/run.sh", "/afs/HOST1/work/m/NAME1/run.sh"),
        (
            "/data/kwong/memory/a.py: kwong has no memory",
            "/data/NAME1/NAME2/a.py: NAME1 has no memory",
        ),
        ("No /data/j.doe or lab/kwong/x.", "No /data/NAME1 or NAME2/NAME3/x."),
        ("osdf:///ospool/data/kwong/in.tar.gz", "osdf:///ospool/data/NAME1/in.tar.gz"),
        (r"D:\Bob Smith\job.bat \\files7\kwong\a.txt", r"D:\NAME1\job.bat \\HOST1\NAME2\a.txt"),
        (r'CORP\bsmith is not "corp\\jdoe"', r'HOST1\USER1 is not "HOST1\\USER2"'),
        ("lost ip-10-1-2-3 and ec2-192-0-2-7", "lost HOST1 and HOST2"),
        ("lost node7.hpc.example.ai, then node7", "lost HOST1, then HOST1"),
        ("lost login.hpc.example, wn.example.pl, AD.EXAMPLE.COM", "lost HOST1, HOST2, HOST3"),
        ("https://ann:pw@data.example.org/a?sig=abc", "https://REDACTED@HOST1/a?REDACTED"),
        (
            "-----BEGIN PRIVATE KEY-----\nQUJD\n-----END",
            "-----BEGIN PRIVATE KEY-----\nREDACTED-----END",
        ),
    ],
)
def test_redaction_gives_each_private_name_one_stand_in(text, redacted):
    assert redact(text) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "01/05/15 10:00:01 $CondorVersion: 23.9.6 $ (12.000.000) Code 12 Subcode 2",
        "AUTHENTICATE:1004:Failed to authenticate using TOKEN|SECMAN:2007:Failed",
        "SEC_PASSWORD_FILE = /etc/condor/pool_password and condor_config.local",
        "/scratch/condor/execute and /scratch/dir_1234",
        "TARGET.FileSystemDomain == MY.FileSystemDomain",
        "Failed to connect to <127.0.0.1:9618> as user nobody, unauthenticated@unmapped",
        "FileLock::obtain(1) failed on reads.fq at line 5 in file os_proc.cpp",
        "/usr/lib64/libcrypto.so.3, /var/log/condor/StarterLog.slot1 and /dev/nvidia0",
        "/var/lib/condor/execute/dir_12/condor_exec.exe: Input/output error",
        r"C:\Program Files\condor\bin\condor_master.exe as NT AUTHORITY\SYSTEM failed\nagain",
        "java.lang.OutOfMemoryError in torch.nn.functional, in.tar.gz for job.dag.condor.sub",
        "SEC_TOKEN_ISSUER_KEY = POOL, PWD=/var/tmp, --token-file a.txt, max_tokens=512",
        "Failed to read token: Permission denied",
    ],
)
def test_redaction_leaves_what_decides_the_fault(text):
    assert redact(text) == text


@pytest.mark.parametrize("unit", ["a", "a.", "a-", "a1", "/a", "/.", "\\", "token", "password:"])
def test_redaction_is_quick_on_a_long_run_of_anything(unit):
    began = time.process_time()
    redact(unit * (200_000 // len(unit)))
    assert time.process_time() - began < 5
