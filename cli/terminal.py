"""The one way out to the screen. Mail, pastes and file names cannot send it control characters."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, Literal, NamedTuple, TextIO

import click
import msgspec

# C0 but for tab and newline; DEL and C1; line separators; what reorders text from right to left.
CONTROL = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

Style = Literal["plain", "bold", "faint", "code", "good", "doubtful"]
STYLES: dict[Style, dict[str, Any]] = {
    "bold": {"bold": True},
    "faint": {"dim": True},
    "code": {"fg": "cyan"},
    "good": {"fg": "green", "bold": True},
    "doubtful": {"fg": "yellow", "bold": True},
}


class Span(NamedTuple):
    text: str
    style: Style = "plain"


Row = Sequence[Span]


class Guard(io.TextIOBase):
    """Stands in for a standard stream, so that no command can forget to clean what it prints."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.rich_proxied_file = stream  # where Rich draws, since a progress bar needs escapes

    def write(self, text: str, style: Style = "plain") -> int:
        bar_draws_to: object = getattr(sys.stderr, "rich_proxied_file", None)
        if bar_draws_to is self:  # Rich has taken stderr over
            self.stream.write(text)
            return len(text)
        encoding = self.stream.encoding
        safe = CONTROL.sub("\ufffd", text).encode(encoding, "replace").decode(encoding)
        if style != "plain" and self.has_colour():
            safe = click.style(safe, **STYLES[style])
        self.stream.write(safe)
        return len(text)

    def has_colour(self) -> bool:
        return self.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def isatty(self) -> bool:
        return self.stream.isatty()

    def fileno(self) -> int:
        return self.stream.fileno()

    def flush(self) -> None:
        self.stream.flush()

    def close(self) -> None:
        """The stream is only borrowed."""


def fill_closed_streams() -> None:
    """Python leaves None for a standard stream that the caller has closed, as with `>&-`."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.TextIOWrapper(io.BytesIO()))


@contextmanager
def guarded() -> Iterator[None]:
    with redirect_stdout(Guard(sys.stdout)), redirect_stderr(Guard(sys.stderr)):
        yield


def _guard(stream: Any) -> Guard:
    return stream if isinstance(stream, Guard) else Guard(stream)


def write(rows: Iterable[Row]) -> None:
    out = _guard(sys.stdout)
    for row in rows:
        for span in row:
            out.write(*span)
        out.write("\n")
    out.flush()


def json(value: object) -> None:
    """One line of UTF-8, whatever the locale. Control characters keep their values, as escapes."""
    line = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(value).decode())
    out = _guard(sys.stdout).stream.buffer
    out.write(f"{line}\n".encode())
    out.flush()


def tell(message: str) -> None:
    """One line on stderr."""
    print(*message.splitlines(), file=_guard(sys.stderr), flush=True)
