import gzip
from base64 import b64encode
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mailboxes import SEPARATOR, box, mail, parsed

from ingest import headers, mime
from ingest.markup import html_to_text
from kb.text import decode

ARRIVAL = datetime(2015, 1, 5, 10, tzinfo=UTC)
LOG = "01/05 10:00:00 ERROR: no such file"


def read(body="It fails.", **fields):
    return mime.parse(mail("a", body, **fields).encode())


@pytest.mark.parametrize(
    ("text", "actual", "claimed"),
    [
        ("“café”", "utf-8", "iso-8859-1"),
        ("“café”", "cp1252", "utf-8"),
        ("“café”", "cp1252", "iso-8859-1"),
        ("“café”", "cp1252", "x-unknown"),
        ("“café”", "utf-16", None),
        ("ошибка", "koi8-r", "koi8-r"),
        ("王镕", "gbk", "GB2312"),
        ("エラー", "iso-2022-jp", "ISO-2022-JP"),
        ("plain", "ascii", "utf-16"),
        ("plain", "ascii", "base64"),
    ],
)
def test_text_is_readable_under_a_right_wrong_or_unknown_charset(text, actual, claimed):
    assert decode(text.encode(actual), claimed) == text


@pytest.mark.parametrize(
    ("subject", "right"),
    [
        ("=?utf-8?Q?caf=C3=A9_held?=", "café held"),
        ("Re: =?ISO-8859-1?B?Y2Fm6Q==?= held", "Re: café held"),
        ("=?utf-8?Q?caf=C3?=\n =?utf-8?Q?=A9?=", "café"),
        ("=?x-unknown?Q?caf=E9?=", "café"),
        ("café\n\theld", "café held"),
        ("what is x=?", "what is x=?"),
        ("=?utf-8?B?A?=", "=?utf-8?B?A?="),
    ],
)
def test_a_subject_is_decoded_onto_one_line(subject, right):
    assert read(Subject=subject).subject == right


@pytest.mark.parametrize(
    ("value", "name"),
    [
        ('"Example, Ann" <Ann@example.org>', "Example, Ann"),
        ("ann at example.org (Ann Example (IT))", "Ann Example (IT)"),
        ("\"'Ann Example' via htcondor-users\" <ann@example.org>", "Ann Example"),
        ("ann@example.org", "ann"),
        ('"ann@example.org" <ann@example.org>', "ann"),
    ],
)
def test_a_senders_name_is_never_the_address(value, name):
    assert headers.sender(value) == (name, "ann@example.org")


@pytest.mark.parametrize(
    "value",
    [
        "<p@example.org>",
        "p@example.org",
        "<p@example.org>; from bob@example.org on Mon, Jan 05, 2015",
        "<p@example.org> (Bob's message of Monday <bob@example.org>)",
        'Message from Bob <bob@example.org> of "Mon, 05 Jan 2015." <p@example.org>',
        "Your message of Monday\n <p@exam\n ple.org>",
    ],
)
def test_the_parent_is_found_among_prose_and_addresses(value):
    assert read(In_Reply_To=value).references == ("p@example.org",)


def test_prose_alone_names_no_parent():
    assert read(In_Reply_To="Your message of Monday").references == ()


def test_the_direct_parent_comes_last_and_once():
    assert read(References="<a> <c> <b>", In_Reply_To="<c>").references == ("a", "b", "c")


@pytest.mark.parametrize(
    "date",
    [
        None,
        "yesterday",
        "Thu, 1 Jan 1970 00:00:00 +0000",
        "Mon, 1 Jan 2001 00:00:00 +0000",
        "Wed Nov 21 11:49:09 2018",
        "Fri, 1 Jan 2999 00:00:00 +0000",
        "Mon, 35 Jan 2015 10:00:00 +9999",
    ],
)
def test_the_arrival_stands_in_for_a_missing_false_or_future_date(date):
    assert parsed(box(mail("a", Date=date)))[0].date == ARRIVAL
    assert read(Date=date, Received="by mx.example.org; 5 Jan 2015 11:00:00 +0100").date == ARRIVAL


def test_a_true_date_is_kept_in_utc():
    (message,) = parsed(box(mail("a", Date="Mon, 5 Jan 2015 10:00:00 -0600")))
    assert message.date.isoformat() == "2015-01-05T16:00:00+00:00"


def test_the_time_of_an_export_does_not_overrule_a_date():
    exported = box(mail("a")).replace(SEPARATOR, "From - Wed Jul 01 08:00:00 2020\n")
    assert parsed(exported)[0].date == ARRIVAL


def test_a_future_date_with_no_arrival_is_no_date():
    assert read(Date="Fri, 1 Jan 2999 00:00:00 +0000").date is None


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("Quoted-Printable", "x =3D caf=\n=C3=A9"),
        ("base64", b64encode("x = café".encode()).decode()),
    ],
)
def test_transfer_encodings_are_undone(encoding, body):
    assert read(body, Content_Transfer_Encoding=encoding).text == "x = café"


def test_flowed_lines_are_joined_within_one_depth_of_quoting():
    body = "> Failed to \n> open it \nTry \nthis.\n From here\n-- \nAnn"
    text = read(body, Content_Type="text/plain; format=flowed").text
    assert text == "> Failed to open it \nTry this.\nFrom here\n-- \nAnn"


def test_delsp_joins_a_broken_word():
    assert read("/very/lo \nng", Content_Type="text/plain; format=flowed; DelSp=Yes").text == (
        "/very/long"
    )


def test_html_only_mail_keeps_its_lines_quotes_and_layout():
    html = (
        "<style>p {}</style><div>a &lt;1.2.3.4:9618&gt;<br>b\n c</div><pre>  x\n  y</pre>"
        "<blockquote>old<blockquote>older</blockquote></blockquote>"
    )
    lines = read(html, Content_Type="text/html").text.split("\n")
    assert [line for line in lines if line.strip("> ")] == [
        *("a <1.2.3.4:9618>", "b c", "  x", "  y", "> old", "> > older")
    ]


def composed(plain="See the log."):
    message = EmailMessage()
    message["Subject"] = "Held"
    message.set_content(plain)
    message.add_alternative("<p>See the <b>log</b>.</p>", subtype="html")
    return message


@pytest.mark.parametrize("plain", ["See the log.", ""])
def test_alternatives_give_the_body_once(plain):
    assert mime.parse(bytes(composed(plain))).text == "See the log."


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("text/x-log", LOG.encode()),
        ("application/octet-stream", LOG.encode()),
        ("application/octet-stream", LOG.encode("utf-16")),
        ("chemical/x-gaussian-log", LOG.encode()),
        ("application/gzip", gzip.compress(LOG.encode())),
    ],
)
def test_a_log_is_read_under_any_type_and_a_picture_is_not(kind, data):
    message = composed()
    message.add_attachment(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image", "png", filename="a.png")
    message.add_attachment(data, *kind.split("/"), filename="ShadowLog")
    message.add_attachment(b"-----BEGIN PGP SIGNATURE-----", "application", "pgp-signature")
    assert mime.parse(bytes(message)).text == f"See the log.\n\n{LOG}"


def test_a_log_inside_the_richer_alternative_is_read():
    message = composed()
    message.get_payload()[1].add_attachment(LOG, filename="ShadowLog")
    assert mime.parse(bytes(message)).text == f"See the log.\n\n{LOG}"


def test_a_multipart_that_lost_its_parts_is_read_as_text():
    assert read(LOG, Content_Type='multipart/mixed; boundary="gone"').text == LOG


def test_parts_nested_past_all_reason_are_an_error_that_says_so():
    with pytest.raises(mime.Unreadable, match="nested too deeply"):
        read("Content-Type: message/rfc822\n\n" * 3000, Content_Type="message/rfc822")


@pytest.mark.parametrize("unit", ["x", "> ", "<", "(", "=?a?q?", "from ", "[a]", "Re: ", " ", "@"])
def test_a_megabyte_on_one_line_is_read(unit):
    line = unit * (2**20 // len(unit))
    names = ("Subject", "From", "In_Reply_To", "References", "Message_ID", "Date", "List_Id")
    (message,) = parsed(box(mail("a", f"a{line}z", **dict.fromkeys(names, line))))
    assert message.text == f"a{line}z"
    assert len(message.subject) <= headers.LONGEST_VALUE


def test_thousands_of_nested_blockquotes_are_read():
    assert html_to_text("<blockquote>" * 5000 + "deep").strip("> \n") == "deep"


PIECES = st.sampled_from(
    [
        *(b"\n", b"\n\n", b" ", b"\0", b"\xff", b"\xc3", b"<", b">", b"=?utf-8?q?", b"?=", b'"'),
        *(b"\nContent-Type: ", b"text/html", b"text/plain", b"multipart/alternative", b"&#xD800;"),
        *(b"; boundary=b", b"\n--b\n", b"; charset=", b"; charset*=x''", b"; format=flowed"),
        *(b"utf-7", b"unicode_escape", b"\\ud800", b"iso-2022-x", b"message/rfc822", b"base64"),
        *(b"\nContent-Transfer-Encoding: ", b"\nDate: ", b"1 Jan 0001 00:00 +2359", b"\nFrom: "),
    ]
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(PIECES | st.binary(max_size=4), max_size=25))
def test_any_mail_with_a_header_gives_text_that_can_be_stored(pieces):
    message = mime.parse(b"Message-ID: <a>\nSubject: " + b"".join(pieces))
    assert message.message_id == "a"
    assert b"\0" not in (message.subject + message.author + message.text).encode()


@pytest.mark.parametrize("charset", ["unicode_escape", "utf-7", "punycode", "a\0b", "idna"])
def test_pythons_own_codecs_are_no_charsets(charset):
    assert decode(b"\\ud800 +2AA- \xe9", charset) == "\\ud800 +2AA- é"


@pytest.mark.parametrize("name", ["\"'Ann' via Pool Users\"", "Ann--- via Pool-users"])
def test_the_list_is_no_part_of_the_senders_name(name):
    assert headers.sender(f"{name} <pool@example.org>")[0] == "Ann"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('See <a href="https://example.org/a">this</a>.', "See this <https://example.org/a>."),
        ('<a href="https://example.org/a">example.org/a</a>', "example.org/a"),
        ('<a href="https://example.org/list">ann at example.org</a>', "ann at example.org"),
        ('<a href="log.txt">log</a><a href="https://example.org"><img></a>', "log"),
    ],
)
def test_a_link_keeps_its_target_unless_its_words_show_an_address(html, text):
    assert html_to_text(html) == text
