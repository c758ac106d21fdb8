"""HTML as the plain text that its writer would have sent."""

import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

HIDDEN = frozenset({"head", "script", "style", "title"})
PARAGRAPHS = frozenset({"p", "pre", "blockquote", "table", "ul", "ol", "h1", "h2", "h3", "h4"})
LINES = PARAGRAPHS | {"div", "li", "tr", "dt", "dd", "hr", "h5", "h6"}
DEEPEST_QUOTE = 20  # keeps the text linear in the size of the markup
SPACES = re.compile(r"[ \t\n\r\f]+")
WEB_LINK = re.compile(r"https?://\S++")
ADDRESS = re.compile(r"\w\.\w|@|://")


def html_to_text(html: str) -> str:
    """Keeps line breaks, preformatted text and links, and marks each blockquote with ">"."""
    typist: Any = Typist()  # lxml's stubs demand methods that lxml itself treats as optional
    parser = etree.HTMLParser(target=typist, huge_tree=True)
    parser.feed(html or " ")
    return str(parser.close())


class Typist:
    """Takes the parser's events, so no tree is built and depth costs nothing."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.line: list[str] = []
        self.hidden = self.quoted = self.preformatted = 0
        self.target = ""  # of the open link
        self.label: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            self._end_line()
        elif tag == "a":
            self.target, self.label = attributes.get("href", ""), []
        elif tag in {"td", "th"}:
            self.data(" ")
        self._cross(tag, 1)

    def end(self, tag: str) -> None:
        if tag == "a":
            target, label, self.target = self.target, "".join(self.label), ""
            if WEB_LINK.fullmatch(target) and label.strip() and not ADDRESS.search(label):
                self.data(f" <{target}>")
        self._cross(tag, -1)

    def _cross(self, tag: str, step: int) -> None:
        if tag in LINES and self.line:
            self._end_line()
        if tag in PARAGRAPHS and step < 0 and self.lines and self.lines[-1].strip("> "):
            self._end_line()
        self.hidden += step * (tag in HIDDEN)
        self.quoted += step * (tag == "blockquote")
        self.preformatted += step * (tag == "pre")

    def data(self, text: str) -> None:
        if self.hidden:
            return
        if self.target:
            self.label.append(text)
        if not self.preformatted:
            text = SPACES.sub(" ", text)
            if not self.line or self.line[-1].endswith(" "):
                text = text.lstrip(" ")
        for number, piece in enumerate(text.split("\n")):
            if number:
                self._end_line()
            if piece:
                self.line.append(piece)

    def _end_line(self) -> None:
        marks = "> " * min(self.quoted, DEEPEST_QUOTE)
        self.lines.append((marks + "".join(self.line).replace("\xa0", " ")).rstrip())
        self.line = []

    def close(self) -> str:
        self._end_line()
        return "\n".join(self.lines).strip("\n")
