"""The pages and the API, through Flask's test client."""

import gzip
import re
from io import BytesIO

import pytest
from bs4 import BeautifulSoup
from web_mail import (
    ANSWER,
    ARCHIVE,
    HOSTILE,
    PASTE,
    QUESTION,
    SCRIPT,
    THANKS,
    THREAD,
    add,
    app_over,
    mail,
)

from corpus.notes import load
from kb.errors import Unavailable
from kb.identity import post_id
from search.searcher import Searcher
from web.examples import LABELS, examples

EXEC = "Failed to execute '/home/ada/run': (errno=8: 'Exec format error')"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    return app_over(tmp_path_factory.mktemp("kb"), ARCHIVE).test_client()


def soup(response, status=200):
    assert response.status_code == status
    return BeautifulSoup(response.text, "lxml")


def texts(page, selector):
    return [" ".join(each.text.split()) for each in page.select(selector)]


def results(client, text, **form):
    return soup(client.post("/", data={"text": text, **form}))


def subjects(client, **query):
    return texts(soup(client.get("/search", query_string=query)), ".results h3")


@pytest.fixture(scope="module")
def everything(client):
    """Every reply that shows mail, the pages found by following links."""
    replies = {
        "results": client.post("/", data={"text": PASTE}),
        "hostile results": client.post("/", data={"text": f"</textarea>sprocket {SCRIPT}"}),
        "api results": client.post("/api/search", json={"text": PASTE}),
    }
    waiting = ["/", f"/api/thread/{THREAD}", "/api/keywords?q=frobnicator", "/search?q=frobnicator"]
    waiting += [f'/search?q=sprocket"{SCRIPT}']
    while waiting:
        if (path := waiting.pop()) not in replies:
            replies[path] = client.get(path)
            waiting += re.findall(r'href="(/(?!note/|static/)[^"#]*)', replies[path].text)
    return replies


def test_no_link_is_broken(everything):
    assert {path for path, reply in everything.items() if reply.status_code >= 404} == set()
    assert {"/months/2015-03", f"/thread/{THREAD}"} <= set(everything)
    assert any(path.startswith("/errors/") for path in everything)


def test_no_reply_holds_an_address_or_a_message_id(everything):
    assert [path for path, reply in everything.items() if "secret.example" in reply.text] == []
    assert "bob@…" in everything[f"/thread/{THREAD}"].text


def test_mail_and_pastes_stay_text(everything):
    pages = [reply.text for reply in everything.values() if reply.mimetype == "text/html"]
    assert not any(SCRIPT in page for page in pages)
    page = soup(everything[f"/thread/{post_id(HOSTILE)}"])
    assert page.h1.text == f"Sprocket {SCRIPT}"
    assert [a["href"] for a in page.select("article a") if a["href"][0] != "#"] == [
        "http://example.org/"
    ]


def test_every_reply_has_a_strict_content_security_policy(client, everything):
    for reply in [*everything.values(), client.get("/nowhere")]:
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none';")
        assert "unsafe" not in policy


def test_results_lead_with_the_fix_and_its_source(client):
    fix = results(client, PASTE).select_one("#fix")
    assert "rebuild the ledger" in fix.select_one(".words").text
    assert fix.select_one(".credit a")["href"] == f"/thread/{THREAD}#{post_id(ANSWER)}"
    assert {"n9.example.net", "n1.example.org"} <= set(texts(fix, ".pair .dim"))
    assert "frobnicator" not in texts(fix, ".pair .dim")


def test_a_weak_match_is_listed_without_its_answer(client):
    page = results(client, "Is a frobnicator a kind of small kitchen utensil, or a bird?")
    assert "Frobnicator refuses leases of ada@…" in texts(page, "#weak a")
    assert "rebuild the ledger" not in page.text


def test_each_example_finds_its_note_which_is_labelled_as_the_projects(client):
    pastes = examples(load())
    for note, label in LABELS.items():
        fix = results(client, pastes[label]).select_one("#fix")
        assert fix.h2.a["href"] == f"/note/{note}"
        assert "condor-kb’s own field note" in fix.text


def test_a_sites_note_is_labelled_as_the_sites(tmp_path):
    (tmp_path / "site.toml").write_text(
        '[[note]]\nid = "ours"\ntitle = "Ours"\ncause = "<b>"\nfix = "Mail help@example.org."\n'
        '[[note.message]]\nplace = "daemon log"\ntext = "ERROR: gizmo {name} jammed"\n'
    )
    page = soup(app_over(tmp_path / "kb", notes=tmp_path).test_client().get("/note/ours"))
    assert texts(page, ".facts span") == ["This site’s own field note"]
    assert texts(page, ".advice dd") == ["<b>", "Mail help@example.org."]


def test_distinct_errors_are_listed_with_their_counts(client):
    page = results(client, "\n".join([PASTE] * 3 + [f"11/30/24 17:15:29 {EXEC}"]))
    assert sorted(texts(page, "#errors .count")) == ["1×", "3×"]


def test_a_long_paste_is_shown_around_its_decisive_line(client):
    calm = ["11/30/24 17:15:00 Sent update to collector"] * 50
    page = results(client, "\n".join([*calm, f"11/30/24 17:15:29 {EXEC}", *calm]))
    assert texts(page, "#paste mark") == [f"11/30/24 17:15:29 {EXEC}"]
    assert texts(page, "#paste .gap") == ["49 lines not shown"] * 2


def test_a_pastes_codes_are_decoded(client):
    page = results(client, "Job was held.\n\tCode 6 Subcode 8")
    assert texts(page, ".codes dt") == ["hold code 6", "hold subcode 8"]


def test_an_unknown_fault_gets_a_redacted_draft_and_no_fix(client):
    page = results(
        client,
        "$CondorVersion: 23.9.6 2024-08-08 $\n"
        "11/30/24 17:15:27 IWD: /home/alice/run\n"
        "11/30/24 17:15:28 ERROR: zyzzyva imploded on db7.example.com, alice, carol@example.com",
    )
    draft = page.select_one("#draft textarea").text
    assert "ERROR: zyzzyva imploded" in draft
    assert "HTCondor version: 23.9.6" in draft
    assert re.findall("db7|alice|carol|example", draft) == []
    assert page.select("#fix") == []
    again = results(client, page.select_one(".paste textarea").text)
    assert "carol" not in again.select_one("#draft textarea").text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_upload_gives_what_a_paste_gives(client, encoding):
    file = BytesIO(f"{PASTE}\r\n".encode(encoding))
    uploaded = results(client, "the last paste", file=(file, "StarterLog"))
    assert uploaded.main == results(client, f"{PASTE}\r\n").main


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (gzip.compress(PASTE.encode()), "That file is compressed; unpack it first, as with zcat."),
        (b"\x89PNG\r\n\x1a\n", "That file is a picture; copy the text itself."),
    ],
    ids=["gzip", "png"],
)
def test_an_upload_that_is_not_text_is_refused(client, data, problem):
    page = soup(client.post("/", data={"file": (BytesIO(data), "job.log")}), 400)
    assert texts(page, "[role=alert]") == [problem]


def test_an_empty_paste_is_asked_for_again(client):
    page = soup(client.post("/", data={"text": " \n"}), 400)
    assert "Paste some text" in page.select_one("[role=alert]").text
    assert page.textarea


def test_a_paste_can_be_matched_against_one_list(client):
    found = results(client, PASTE, list="help-desk").select("main a[href^='/thread/']")
    assert {link.text for link in found} == {"Widget lease trouble"}


def test_a_thread_reads_as_problem_answer_conversation(client):
    page = soup(client.get(f"/thread/{THREAD}"))
    assert texts(page, "main h2")[:3] == ["Problem", "Answer", "Conversation"]
    assert [(each["id"], each["class"][1]) for each in page.select("article")] == [
        (post_id(message), f"depth-{depth}")
        for depth, message in enumerate([QUESTION, ANSWER, THANKS])
    ]
    assert [text.split()[0] for text in texts(page, "summary")] == ["Footer", "Quote"]
    assert page.find("a", string="Original")["href"] == QUESTION.url
    assert page.select_one("article .mail a")["href"] == "https://docs.example.org/ledger?a=1&b=2"
    assert "Widget lease trouble" in texts(page, ".brief a")


def test_an_old_link_leads_to_its_message_once_threads_merge(tmp_path):
    client = app_over(tmp_path, [ANSWER]).test_client()
    assert client.get(f"/thread/{post_id(ANSWER)}").status_code == 200
    add(tmp_path, [QUESTION])
    assert (
        client.get(f"/thread/{post_id(ANSWER)}").location == f"/thread/{THREAD}#{post_id(ANSWER)}"
    )


def test_a_thread_5000_deep_renders_whole(tmp_path):
    chain = [mail("0", "Deep", "Why?")]
    chain += [mail(f"{n}", "Re: Deep", f"No {n}.", to=f"{n - 1}", hours=n) for n in range(1, 5000)]
    page = app_over(tmp_path, chain).test_client().get(f"/thread/{post_id(chain[0])}").text
    assert re.findall(r'<article [^>]*id="(\w+)"', page) == [post_id(each) for each in chain]


def test_keywords_are_highlighted_and_paged(client):
    first = soup(client.get("/search?q=gears&sort=newest"))
    second = soup(client.get(first.select_one("[rel=next]")["href"]))
    assert texts(first, "h3") + texts(second, "h3") == [f"Gear number {n}" for n in range(25)][::-1]
    assert set(texts(first, "mark")) == {"Gear", "gear"}
    assert second.select("[rel=next]") == []


@pytest.mark.parametrize(
    "filters", [{"list": "help-desk"}, {"status": "unanswered"}, {"since": "2016"}]
)
def test_a_filter_narrows_every_branch_of_a_query(client, filters):
    assert len(subjects(client, q="frobnicator OR ledger")) == 2
    assert subjects(client, q="frobnicator OR ledger", **filters) == ["Widget lease trouble"]


def test_a_filter_works_without_words(client):
    assert subjects(client, q="", status="solved", until="2015") == [
        "Frobnicator refuses leases of ada@…"
    ]


def test_a_wrong_query_is_explained_beside_the_box(client):
    page = soup(client.get("/search?q=date:someday"), 400)
    assert "someday" in page.select_one("[role=alert]").text
    assert page.select_one("[name=q]")["value"] == "date:someday"


def test_a_month_lists_the_threads_begun_in_it(client):
    assert texts(soup(client.get("/months/2015-03")), "h3") == [
        f"Sprocket {SCRIPT}",
        "Frobnicator refuses leases of ada@…",
    ]


def test_a_recurring_error_has_its_threads_answer_and_years(client):
    page = soup(client.get(soup(client.get("/errors")).select_one("a.line")["href"]))
    assert len(page.select(".results li")) == 2
    assert "rebuild the ledger" in page.select_one(".card").text
    assert texts(page, "rect") == ["2015: 1 thread", "2017: 1 thread"]


def test_with_no_mail_the_pages_say_how_to_get_it_and_new_mail_needs_no_restart(tmp_path):
    client = app_over(tmp_path / "missing").test_client()
    for path in ("/", "/search?q=x", "/months", "/errors"):
        assert texts(soup(client.get(path)), ".notice pre") == ["condor-kb sync"]
    add(tmp_path / "missing", [QUESTION])
    assert soup(client.get("/")).select(".notice") == []
    assert client.get("/healthz").json == {"status": "ok", "threads": 1, "notes": len(load())}


def test_the_api_gives_post_ids_for_message_ids(client):
    ids = [post_id(message) for message in (QUESTION, ANSWER, THANKS)]
    reply = client.post("/api/search", json={"text": PASTE, "only": "threads"}).json
    (result,) = [each for each in reply["results"] if each["id"] == THREAD]
    assert (result["message_ids"], result["answer"]["message_id"]) == (ids, ids[1])
    record = client.get(f"/api/thread/{ids[2]}").json
    assert [message["message_id"] for message in record["messages"]] == ids
    assert [message["url"] for message in record["messages"]] == [QUESTION.url, None, None]
    assert record["answers"] == [ids[1]]


def test_the_api_pages_keywords(client):
    page = client.get("/api/keywords?q=gear&offset=20&limit=10").json
    assert (page["total"], len(page["results"])) == (25, 5)


def test_a_notes_commands_are_not_masked(client):
    command = "-identity ada@example.org"
    assert command in client.get("/api/note/token-missing").json["fix"]
    assert command in client.post("/api/search", json={"text": "TOKEN: No token found."}).text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"text=x", "malformed"),
        (b"[]", "Expected `object`"),
        (b"{}", "`text`"),
        (b'{"text": "\xff"}', "UTF-8"),
        (b'{"text": "x", "limit": 0}', "limit"),
        (b'{"text": "x", "only": "cats"}', "only"),
        (b'{"text": "x", "before": "soon"}', "soon"),
        (b'{"x": ' + b"[" * 100_000, "recursion"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_body_gets_a_json_error_that_names_the_cause(client, body, cause):
    response = client.post("/api/search", data=body)
    assert response.status_code == 400
    assert cause in response.json["error"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/search?text=x", 405),
        ("/api/keywords", 400),
        ("/api/keywords?q=x&offset=-1", 400),
        ("/api/thread/nothing", 404),
        ("/api/note/nothing", 404),
        ("/api/nothing", 404),
    ],
)
def test_a_wrong_address_gets_a_json_error(client, path, status):
    response = client.get(path)
    assert (response.status_code, sorted(response.json)) == (status, ["error", "schema"])


def test_openapi_describes_every_json_route_and_field(client):
    response = client.get("/api/openapi.json")
    rules = {
        rule.rule for rule in client.application.url_map.iter_rules() if "api." in rule.endpoint
    }
    paths = {path.replace("{id}", "<id>") for path in response.json["paths"]}
    assert paths == rules - {"/api/openapi.json"}
    schemas = response.json["components"]["schemas"]
    assert set(re.findall(r'#/components/schemas/([^"]+)', response.text)) == set(schemas)
    reply = client.post("/api/search", json={"text": PASTE}).json
    assert set(schemas["Reply"]["properties"]) == set(reply)


@pytest.mark.parametrize(
    ("error", "status", "logged"),
    [(ValueError(PASTE), 500, "ValueError"), (Unavailable("db9 is down"), 503, "db9 is down")],
)
def test_a_servers_fault_is_logged_without_the_paste_and_not_shown(
    client, monkeypatch, caplog, error, status, logged
):
    def fail(*_):
        raise error

    monkeypatch.setattr(Searcher, "search", fail)
    response = client.post("/api/search", json={"text": PASTE})
    assert response.status_code == status
    assert logged in caplog.text
    assert logged not in response.json["error"]
    assert "frobnicator" not in caplog.text


@pytest.mark.parametrize(("messages", "lines"), [(1, 20_000), (40, 2000)])
def test_huge_mail_is_cut_on_the_page_and_whole_as_text(tmp_path, messages, lines):
    text = "ask ada@secret.example.org about the gear\n" * lines + "The last word.\n"
    first = mail("m", "Huge", text)
    replies = [mail(f"m{n}", "Re: Huge", text, to="m", hours=n) for n in range(1, messages)]
    short = mail("short", "Re: Huge", "A short reply.\n", to="m", hours=99)
    client = app_over(tmp_path, [first, *replies, short]).test_client()
    reply = client.get(f"/thread/{post_id(first)}")
    assert len(reply.data) < min(1_200_000, 120_000 * messages)
    assert "@secret" not in reply.text
    page = soup(reply)
    assert texts(page, "article .mail")[-1] == "A short reply."
    links = page.select("article a[download]")
    assert len(links) == messages
    assert "too long to show in full" in links[0].parent.text
    whole = client.get(links[0]["href"])
    assert (whole.mimetype, whole.text) == ("text/plain", text.replace("secret.example.org", "…"))
    assert client.get("/message/nothing.txt").status_code == 404
