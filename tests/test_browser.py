"""The page in Chromium, served by `condor-kb serve` under a path prefix."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from web_mail import ANSWER, ARCHIVE, HOSTILE, PASTE, THREAD, add, serving

from kb.identity import post_id

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
QUIET += ["--disable-quic", "--disable-gpu", "--no-first-run"]
PHONE = {"width": 360, "height": 740}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    db = tmp_path_factory.mktemp("kb")
    add(db, ARCHIVE)
    with serving(db, "--prefix", "/kb") as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser, site):
    """Opens the front page. A console error, or a request to anywhere else, fails the test."""
    faults = []

    def open_page(**options):
        page = browser.new_context(base_url=site, **options).new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(site) or faults.append(sent.url))
        page.goto("./")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert faults == []


def search(page, text):
    page.get_by_label("Error message or log").fill(text)
    page.get_by_role("button", name="Search").click()
    page.locator("#paste").wait_for()


def test_a_paste_is_searched_by_keyboard_and_stays_out_of_the_url(visit, site):
    page = visit()
    expect(page.get_by_label("Error message or log")).to_be_focused()
    page.keyboard.insert_text(PASTE)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#fix")).to_contain_text("rebuild the ledger")
    assert page.url == site


def test_a_chosen_file_is_searched(visit, tmp_path):
    (log := tmp_path / "StarterLog").write_text(PASTE, "utf-16")
    page = visit()
    page.get_by_label("Log file").set_input_files(log)
    expect(page.locator("#fix")).to_contain_text("rebuild the ledger")


def test_a_dropped_file_is_searched(visit):
    page = visit()
    carried = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'Log')); return d }",
        PASTE,
    )
    page.dispatch_event("textarea", "drop", {"dataTransfer": carried})
    expect(page.locator("#fix")).to_contain_text("rebuild the ledger")


@pytest.mark.parametrize("plain_http", [False, True])
def test_an_example_takes_one_click_and_its_command_another(visit, plain_http):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Over the memory limit").click()
    command = page.locator("#fix pre").first.text_content()
    page.evaluate("(window.board = navigator.clipboard).writeText('')")
    if plain_http:
        page.evaluate("delete Navigator.prototype.clipboard")
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("board.readText()") == command


def test_back_from_a_thread_shows_the_results_again(visit):
    page = visit()
    search(page, PASTE)
    page.locator("#fix .credit a").click()
    expect(page.locator("article:target")).to_have_id(post_id(ANSWER))
    page.go_back()
    expect(page.locator("#fix")).to_be_visible()


def test_without_javascript_one_can_paste_upload_read_and_search_by_keyword(visit, site, tmp_path):
    page = visit(java_script_enabled=False)
    search(page, PASTE)
    page.locator("#fix h2 a").click()
    quote = page.locator("details", has_text="Quote")
    expect(quote.locator("pre")).to_be_hidden()
    quote.locator("summary").click()
    expect(quote.locator("pre")).to_be_visible()

    page.get_by_role("link", name="Keywords").click()
    page.get_by_role("searchbox").fill("gear")
    page.get_by_label("Status").select_option("unanswered")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="Next").click()
    expect(page).to_have_url(f"{site}search?q=gear&status=unanswered&page=2")
    expect(page.locator(".results li")).to_have_count(5)

    (log := tmp_path / "StarterLog").write_text(PASTE)
    page.goto("./")
    page.get_by_label("Log file").set_input_files(log)
    page.get_by_role("button", name="Search").click()
    expect(page.locator("#fix")).to_contain_text("rebuild the ledger")


def tour(page):
    """Shows each kind of page in turn."""
    yield "home"
    search(
        page, f"{PASTE}\n11/30/24 17:15:29 Failed to execute '/a': (errno=8: 'Exec format error')"
    )
    yield "results"
    page.goto("./")
    search(page, "ERROR: zyzzyva imploded")
    yield "draft"
    paths = [f"thread/{THREAD}", f"thread/{post_id(HOSTILE)}", "note/exec-format-error", "notes"]
    for path in [*paths, "search?q=gear", "months", "months/2015-03", "errors"]:
        page.goto(path)
        yield path
    page.locator("a.line").click()
    page.locator("h1.line").wait_for()
    yield "error"


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}], ids=str
)
def test_every_page_fits_the_screen_and_axe_finds_nothing_serious(visit, options):
    page, axe, findings = visit(**options), Axe(), []
    for name in tour(page):
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            findings.append((name, "scrolls sideways"))
        # The long list of notes repeats one markup, and checking it all takes seconds.
        scope = {"exclude": [".index li + li"]}
        findings += [
            (name, found["id"], found["nodes"][0]["html"])
            for found in axe.run(page, scope).response["violations"]
            if found["impact"] in ("serious", "critical")
        ]
    assert findings == []
