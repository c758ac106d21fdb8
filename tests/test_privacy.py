import pytest
from mailboxes import box, held, mail, save, take

from kb.errors import KbError

USERS = {"List_Id": "Users <htcondor-users.cs.example.org>", "To": "htcondor-users@example.org"}
POSTS = [mail(name, Subject=f"[HTCondor-users] {name}", **USERS) for name in ("a", "b", "c")]
OTHER = mail("other", List_Id="<knitting.example.org>")
PRIVATE = mail("private", "A secret.", Subject="[diagnosis] Results", To="ann@example.org")
OFF_LIST = mail("off", Subject="Re: [HTCondor-users] a", To="ann@example.org")
DELIVERED = mail("delivered", To="ann@example.org", Received="by mx.example.org")
DRAFT = mail("draft", To="htcondor-users@example.org", X_Gmail_Labels="Drafts")


@pytest.fixture
def kb(tmp_path):
    return tmp_path / "kb"


def as_mbox(folder, mails):
    return [save(folder / "Inbox", box(*mails))]


def as_files(folder, mails):
    return [save(folder / "cur" / f"{n}", text) for n, text in enumerate(mails)]


def as_maildir(folder, mails):
    as_files(folder, mails)
    return [folder]


@pytest.mark.parametrize("form", [as_mbox, as_files, as_maildir])
@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ([OTHER], "mixes several lists"),
        ([DRAFT], "own mailbox"),
        ([mail("kept", X_Mozilla_Status="0001")], "own mailbox"),
        ([PRIVATE, OFF_LIST, DELIVERED], "3 of 6 messages are not list mail"),
    ],
)
def test_a_mailbox_is_refused_until_a_list_is_named(tmp_path, kb, form, others, cause):
    paths = form(tmp_path / "mail", POSTS + others)
    archive = save(tmp_path / "archive", box(mail("public")))
    with pytest.raises(KbError, match=rf"{cause}.*--list.*htcondor-users \(3\)"):
        take(kb, archive, *paths)
    assert held(kb) == {}
    assert take(kb, *paths, list_name="HTCondor-Users").left_out == len(others)
    assert set(held(kb)) == {"a", "b", "c"}


def test_private_mail_astray_in_an_archive_is_left_out(tmp_path, kb):
    older = mail("older", To="condor-users@example.org", Subject="[Condor-users] older")
    assert take(kb, *as_mbox(tmp_path, [*POSTS, older, OFF_LIST])).left_out == 1
    assert set(held(kb)) == {"a", "b", "c", "older"}


@pytest.mark.parametrize("name", ["", "htcondor-users"])
@pytest.mark.parametrize(
    "private",
    [
        mail("welcome", "Your password is: sesame", X_List_Administrivia="yes", **USERS),
        mail("confirm", From="htcondor-users-confirm+0a1b@example.org", **USERS),
        mail("blind", Subject="Re: [HTCondor-users] a", Received="by mx.example.org"),
    ],
)
def test_the_lists_notices_and_blind_copies_are_left_out(tmp_path, kb, private, name):
    assert take(kb, *as_mbox(tmp_path, [*POSTS, private]), list_name=name).left_out == 1
    assert set(held(kb)) == {"a", "b", "c"}


@pytest.mark.parametrize("name", ["", "htcondor-users"])
@pytest.mark.parametrize(
    ("place", "marked"),
    [
        (".Drafts/cur/8", {}),
        (".INBOX.Drafts/new/8", {}),
        (".Brouillons/cur/8:2,DS", {}),
        ("Outbox/a.eml", {}),
        ("cur/8", {"X_Unsent": "1"}),
    ],
)
def test_a_draft_to_the_list_is_left_out_of_a_folder_of_its_mail(tmp_path, kb, place, marked, name):
    (folder,) = as_maildir(tmp_path / "mail", POSTS)
    save(folder / place, mail("draft", To=USERS["To"], Subject="[HTCondor-users] d", **marked))
    assert take(kb, folder, list_name=name).left_out == 1
    assert set(held(kb)) == {"a", "b", "c"}


def test_personal_mail_beside_a_web_archives_text_is_left_out(tmp_path, kb):
    save(tmp_path / "saved/2015-January.txt", box(mail("a"), mail("b")))
    save(tmp_path / "saved/letter.eml", DELIVERED)
    assert take(kb, tmp_path / "saved").left_out == 1
    assert set(held(kb)) == {"a", "b"}


@pytest.mark.parametrize("name", ["", "htcondor-users"])
def test_an_inbox_without_list_mail_is_no_archive(tmp_path, kb, name):
    with pytest.raises(KbError, match="Lists found: none"):
        take(kb, *as_mbox(tmp_path, [DELIVERED]), list_name=name)


def test_a_days_private_mail_is_judged_with_the_mail_read_before(tmp_path, kb):
    take(kb, *as_maildir(tmp_path / "mail", [*POSTS, OTHER]), list_name="htcondor-users")
    save(tmp_path / "mail/new/9", PRIVATE)
    assert take(kb, tmp_path / "mail", list_name="htcondor-users").left_out == 1
    with pytest.raises(KbError, match="knitting"):
        take(kb, tmp_path / "mail")
    assert set(held(kb)) == {"a", "b", "c"}


def test_nothing_of_the_mail_left_out_is_stored(tmp_path, kb):
    take(kb, *as_mbox(tmp_path, [*POSTS, OTHER, PRIVATE]), list_name="htcondor-users")
    stored = b"".join(path.read_bytes() for path in kb.iterdir())
    assert [word for word in (b"secret", b"diagnosis", b"knitting") if word in stored] == []


def test_a_second_list_can_be_taken_from_the_same_mailbox(tmp_path, kb):
    paths = as_mbox(tmp_path, [POSTS[0], OTHER])
    take(kb, *paths, list_name="condor-users")
    take(kb, *paths, list_name="knitting@example.org")
    lists = {name: message.list_name for name, message in held(kb).items()}
    assert lists == {"a": "htcondor-users", "other": "knitting"}


def test_a_misspelt_list_is_an_error_that_shows_the_right_one(tmp_path, kb):
    with pytest.raises(KbError, match=r"no mail of the list condr.*htcondor-users \(3\)"):
        take(kb, *as_mbox(tmp_path, POSTS), list_name="condr")


def test_one_name_at_two_hosts_is_two_lists(tmp_path, kb):
    paths = as_mbox(tmp_path, [mail(n, List_Id=f"<users.{n}.example.org>") for n in "ab"])
    with pytest.raises(KbError, match="several lists named users"):
        take(kb, *paths, list_name="users")
    take(kb, *paths, list_name="users.b.example.org")
    assert set(held(kb)) == {"b"}


def test_a_help_desks_mail_is_taken_by_its_address(tmp_path, kb):
    ticket = mail("ticket", To="Help <helpdesk@example.org>", Received="by mx.example.org")
    take(kb, *as_mbox(tmp_path, [ticket, DELIVERED]), list_name="helpdesk")
    assert set(held(kb)) == {"ticket"}


def test_a_help_desks_answers_are_taken_and_no_namesake_or_discarded_mail_is(tmp_path, kb):
    desk = "help@example.org"
    paths = as_mbox(
        tmp_path,
        [
            mail("ticket", To=desk, X_Gmail_Labels="Inbox"),
            mail("answer", From=desk, To="ann@example.org", X_Gmail_Labels="Sent"),
            mail("bank", To="help@bank.example", X_Gmail_Labels="Sent"),
            mail("draft", To=desk, X_Gmail_Labels="Drafts"),
            mail("spam", To=desk, X_Gmail_Labels="Unread,Spam"),
        ],
    )
    with pytest.raises(KbError, match="several lists named help"):
        take(kb, *paths, list_name="help")
    take(kb, *paths, list_name=desk)
    assert {name: post.list_name for name, post in held(kb).items()} == dict.fromkeys(
        ("ticket", "answer"), "help"
    )


@pytest.mark.parametrize("name", ["", "htcondor-users"])
@pytest.mark.parametrize(
    "mails",
    [
        [DELIVERED, mail("a", To="doctor@example.org"), mail("b", To="lawyer@example.org")],
        [mail("a", To="ann@example.org", Received="by mx", Sender="news-bounces@bank.example")],
    ],
    ids=["mostly sent", "a newsletter"],
)
def test_personal_mail_does_not_pass_for_an_archive(tmp_path, kb, mails, name):
    with pytest.raises(KbError, match="Lists found: none"):
        take(kb, *as_mbox(tmp_path, mails), list_name=name)


@pytest.mark.parametrize(
    ("mails", "flag", "right"),
    [
        ([POSTS[0], mail("b", List_Id="<condor-users.old.example.org>")], "", "htcondor-users"),
        ([mail(n, Subject=f"[EXTERNAL] Re: [Maps-dev] {n}") for n in "ab"], "", "maps-dev"),
        ([mail("a"), mail("b", Subject="[Android] b")], "", ""),
        ([mail(n, Received="by mx", Sender="owner-maps@example.org") for n in "ab"], "", ""),
        ([mail("a"), mail("b", Subject="[Android] b")], "Bugs", "bugs"),
        ([mail(n, To="maps@example.org", Subject="[maps] x") for n in "ab"], "gis", "gis"),
    ],
)
def test_an_archive_needs_no_flag_and_each_message_knows_its_list(tmp_path, kb, mails, flag, right):
    take(kb, *as_mbox(tmp_path, mails), list_name=flag)
    assert [message.list_name for message in held(kb).values()] == [right, right]


def test_a_folder_may_hold_the_archives_of_several_lists(tmp_path, kb):
    for name in ("maps", "stats"):
        mails = [mail(f"{name}{n}", Subject=f"[{name}] {n}") for n in range(2)]
        save(tmp_path / "all" / name, box(*mails))
    take(kb, tmp_path / "all")
    assert [message.list_name for _, message in sorted(held(kb).items())] == [
        *("maps", "maps", "stats", "stats")
    ]
