"""condor-kb explain"""

from pathlib import Path

import click

from cli import options, paste, terminal
from cli.layout import Screen, code_name
from cli.terminal import Span
from kb import codes

NONE_KNOWN = "No known code is in that. Try, say, `hold 13 2`, `errno 28`, `exit 137` or `SIGKILL`."


@click.command(cls=paste.TakesText)
@click.argument("words", nargs=-1, metavar="[CODE | TEXT | -]")
@options.files
@options.json
@options.db
def explain(words: tuple[str, ...], files: tuple[str, ...], as_json: bool, db: Path) -> None:
    """Say what hold codes, errnos, signals and exit codes mean.

    Ask about one, by its kind and number or by its name, or give a log to decode all that it holds.
    A bare number is looked up as every kind.
    """
    found = codes.explain(paste.read(words, files))
    if as_json:
        terminal.json({"schema": 1, "codes": found})
        return
    screen = Screen.measure()
    for code in found:
        terminal.write([[Span(code_name(code), "bold")], *screen.wrap(code.meaning, indent="  ")])
    if not found:
        terminal.tell(NONE_KNOWN)
