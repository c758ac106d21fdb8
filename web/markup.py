"""Plain text into HTML. Whatever is not marked up is escaped."""

import re
from collections.abc import Callable, Collection
from itertools import groupby
from textwrap import dedent

from markupsafe import Markup, escape

from search.terms import WORD, term
from web.public import link

# Only the web's own schemes become links. Closing punctuation belongs to the sentence.
URL = re.compile(r"""https?://[^\s<>"]{0,2000}[^\s<>"'.,;:!?)\]]""")
# A mailer's break: prose goes on after a line that is nearly full.
SOFT_BREAK = re.compile(r"\n(?<=[^\n]{52}\n)(?=[^\W\d_]|\(\w)")
BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
CODE = re.compile(r"`([^`]++)`")
VARIABLE = re.compile(r"\{([\w -]++)\}")
# Dots and slashes stay inside a token, so that a path or a host is dimmed whole.
TOKEN = re.compile(r"[^\w\s]{0,4}+(\w++(?:[./\\@'-]++\w++)*+)[^\w\s]*+")


def _marked(text: str, pattern: re.Pattern[str], mark: Callable[[re.Match[str]], str]) -> Markup:
    """The text, escaped, with each match replaced by the HTML that `mark` gives for it."""
    parts, end = [], 0
    for match in pattern.finditer(text):
        if html := mark(match):
            parts += [escape(text[end : match.start()]), html]
            end = match.end()
    return Markup("".join([*parts, escape(text[end:])]))


def linked(text: str) -> Markup:
    def anchor(match: re.Match[str]) -> str:
        url = escape(match[0])
        return f'<a href="{url}" rel="nofollow ugc">{url}</a>' if link(match[0]) else ""

    return _marked(text, URL, anchor)


def paragraphs(text: str) -> list[str]:
    """Mail's prose, unwrapped so that it fits any width."""
    text = "\n".join(line.rstrip() for line in text.strip().split("\n"))
    return [SOFT_BREAK.sub(" ", part) for part in BLANK_LINES.split(text) if part]


def inline(text: str) -> Markup:
    """A note's prose, with `backticks` as code."""
    return _marked(text, CODE, lambda match: f"<code>{escape(match[1])}</code>")


def variables(text: str) -> Markup:
    """A note's message, with each {blank} set apart."""
    return _marked(text, VARIABLE, lambda match: f"<var>‹{escape(match[1])}›</var>")


def blocks(text: str) -> list[tuple[bool, str]]:
    """A note's paragraphs and commands: whether each is a command, and its text."""
    runs = [
        (indented, dedent("\n".join(lines)))
        for part in BLANK_LINES.split(text.strip("\n"))
        for indented, lines in groupby(part.split("\n"), lambda line: line.startswith((" ", "\t")))
    ]
    return [(indented, run) for indented, run in runs if run]


def beside(line: str, other: str) -> Markup:
    """The line, with the parts that the other line lacks dimmed."""
    shared = set(TOKEN.findall(other.lower()))

    def dim(match: re.Match[str]) -> str:
        return "" if match[1].lower() in shared else f'<span class="dim">{escape(match[0])}</span>'

    return _marked(line, TOKEN, dim)


def highlighted(text: str, terms: Collection[str]) -> Markup:
    def mark(match: re.Match[str]) -> str:
        return f"<mark>{escape(match[0])}</mark>" if term(match[0]) in terms else ""

    return _marked(text, WORD, mark) if terms else escape(text)
