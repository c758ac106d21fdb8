"""Text into HTML, and posts into a tree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markupsafe import escape
from web_mail import QUESTION

from kb.records import Post, Thread
from web import markup
from web.draft import draft
from web.excerpt import Row
from web.public import link
from web.tree import conversation

PIECES = ["<b>", "&amp;", '"', "'", "`", "{a}", "http://a.example/", " ", "\n", "word", "."]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_marking_up_changes_no_text(text):
    for html in (markup.linked(text), markup.beside(text, "b"), markup.highlighted(text, ["word"])):
        assert html.striptags() == escape(text).striptags()
    assert "<b>" not in markup.inline(text) + markup.variables(text)


@pytest.mark.parametrize(
    "url", ["javascript:x", " data:x", "//example.org", "mailto:a", "http://a.org/?to=ada%40a.org"]
)
def test_only_a_web_page_without_an_address_is_a_link(url):
    assert link(url) is None


def test_a_link_leaves_out_the_sentences_punctuation():
    assert markup.linked("(See http://a.example/b.)").endswith(">http://a.example/b</a>.)")


def test_wrapped_prose_is_joined_but_short_lines_and_lists_are_not():
    full = "This line is long enough for a mailer to have broken it here"
    assert markup.paragraphs(f"{full} \nand go on.\nThanks\n \n{full}\n- item\n") == [
        f"{full} and go on.\nThanks",
        f"{full}\n- item",
    ]


def test_a_notes_indented_lines_are_commands():
    assert markup.blocks("Run:\n\n    a\n      b\nThen wait.") == [
        (False, "Run:"),
        (True, "a\n  b"),
        (False, "Then wait."),
    ]


def test_replies_follow_their_parents_and_none_is_lost():
    parents = {"q": None, "a": "q", "b": "q", "c": "a", "lost": "gone", "x": "y", "y": "x"}
    posts = tuple(Post(id, parent, QUESTION) for id, parent in parents.items())
    blank = {"subject": "", "problem": "", "quoted": "", "versions": (), "answers": ()}
    thread = Thread(id="q", status="answered", posts=posts, zones=((),) * len(posts), **blank)
    order = " ".join(f"{entry.post.id}{entry.depth}" for entry in conversation(thread))
    assert order == "q0 a1 c2 b1 lost1 x1 y2"


def test_a_draft_holds_only_the_decisive_lines_even_if_one_ends_in_a_secret():
    line = "ERROR: bad key -----BEGIN PRIVATE KEY----- c2VjcmV0"
    post = draft(f"other words\n{line}", [1, Row(line, "decisive", True)], None)
    assert "    ERROR: bad key -----BEGIN PRIVATE KEY----- REDACTED\n" in post
    assert "other words" not in post
