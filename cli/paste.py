"""Where a paste comes from: arguments, files or standard input."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from cli import options, terminal
from kb.errors import BadRequest, TooLarge
from kb.text import decode_file
from search.reply import PASTE_LIMIT

LONG_OPTION = re.compile(r"--[A-Za-z][\w-]*+(?:=|\Z)")
FILE_NAME = re.compile(
    r"(?:[.~]{0,2}/|\.{0,2}\\|[A-Za-z]:[\\/])[^\s:]++"  # from the root, home or here
    r"|[^\s:]{1,4096}(?:Log(?:\.[\w.@-]{1,200}+)?"
    r"|\.(?:log|out|err|txt|stdout|stderr|output|error)(?:\.(?:\d++|old|gz)){0,3})"
    r"|(?:[^\s:]{1,4096}/)?_condor_std(?:out|err)"
)


class TakesText(click.Command):
    """Lets text begin with a dash, as "-- Schedd: ...", -better-analyze and -1073741819 do."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {name for param in self.get_params(ctx) for name in param.opts} | {"-", "--"}

        def is_text(arg: str) -> bool:
            if f"-{arg}" in names - {"--"} and arg.startswith("-") and not ctx.resilient_parsing:
                raise click.UsageError(f"Write -{arg}, with two dashes.", ctx)
            return arg.startswith("-") and arg not in names and not LONG_OPTION.match(arg)

        end = args.index("--") if "--" in args else len(args)
        spaced = [f" {arg}" if is_text(arg) else arg for arg in args[:end]]
        return super().parse_args(ctx, spaced + args[end:])


def typed(words: Sequence[str]) -> str:
    return options.text(" ".join(words)).strip(" ")


def read(words: Sequence[str], files: Sequence[str], *, sent: bool = False) -> str:
    """Arguments that name files stand for those files, unless the paste is to be `sent` away."""
    if words and files:
        raise click.UsageError("Give either text or --file, not both.")
    if not words and not files and sys.stdin.isatty():
        raise click.UsageError("Give the text as an argument, through a pipe, or with --file.")
    if not words or list(words) == ["-"]:
        return _joined(files or ["-"])
    if _are_files(words):
        if sent:
            raise click.UsageError(f"{words[0]} is a file. To send it to the server, use --file.")
        terminal.tell(f"Reading {', '.join(words)}, as with --file.")
        return _joined(words)
    if all(map(FILE_NAME.fullmatch, words)):
        missing = next(word for word in words if not _are_files([word]))
        terminal.tell(f"There is no file {missing}, so its name is taken as the text.")
    return typed(words)


def _joined(files: Sequence[str]) -> str:
    texts = []
    room = PASTE_LIMIT
    for name in files:
        data = _contents(name, room + 1)
        if (room := room - len(data)) < 0:
            raise TooLarge(
                f"a paste may have {PASTE_LIMIT >> 20} MB; send the end of the log, as with `tail`"
            )
        texts.append(decode_file(data, called(name)))
    if not any(text.strip() for text in texts):
        raise BadRequest(f"{called(files[0])} is empty")
    return "\n".join(texts)


def _are_files(words: Sequence[str]) -> bool:
    return all(os.access(w, os.F_OK) and (Path(w).is_file() or Path(w).is_fifo()) for w in words)


def _contents(name: str, most: int) -> bytes:
    if name == "-" and sys.stdin.isatty():
        terminal.tell("Paste the text, then press Ctrl+D on a line of its own.")
    with click.open_file(name, "rb") as stream:
        data: bytes = stream.read(most)
    return data


def called(name: str) -> str:
    return "standard input" if name == "-" else name
