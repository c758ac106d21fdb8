"""Many searches from one file of JSON lines."""

import click
import msgspec
from msgspec.structs import replace

from cli import paste, terminal
from cli.source import Source
from kb.errors import BadRequest, TooLarge
from kb.text import decode_file
from search.reply import SUMMARIES, Reply, Request

NOTHING = Reply(verdict="unknown", summary=SUMMARIES["unknown"], results=())


class Refusal(msgspec.Struct, kw_only=True):
    """Takes a bad line's place, so that replies still pair up with lines."""

    schema: int = 1
    line: int
    error: str
    results: tuple[()] = ()


def run(source: Source, name: str, defaults: Request) -> bool:
    """Whether every line was good."""
    with click.open_file(name, "rb") as stream:
        lines = decode_file(stream.read(), paste.called(name)).split("\n")
    if defaults.before:  # if it is wrong, that is the fault of the call and not of each line
        source.search(replace(defaults, text="probe", only="notes"))
    good = True
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            request = parse(line, defaults)
            terminal.json(source.search(request) if request.text.strip() else NOTHING)
        except (BadRequest, TooLarge) as error:
            terminal.json(Refusal(line=number, error=str(error)))
            terminal.tell(f"Error: line {number}: {error}")
            good = False
    return good


def parse(line: str, defaults: Request) -> Request:
    """A line's own fields outrank the command's options."""
    try:
        fields = msgspec.json.decode(line, type=dict[str, object])
        given = {name: value for name, value in fields.items() if value is not None}
        inherited = msgspec.to_builtins(defaults)
        del inherited["text"]
        return msgspec.convert(inherited | given, Request)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadRequest(f'expected {{"text": "..."}}: {error}') from error
