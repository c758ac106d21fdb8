"""The entry point: finds the command, and turns faults into one line and an exit status."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from cli import terminal
from cli.examples import EXAMPLES, OVERVIEW, epilog
from kb.errors import BadRequest, KbError

# What a shell reports of a program that these signals end.
INTERRUPTED, PIPE_CLOSED = 130, 141


class Commands(click.Group):
    """Each command is cli/NAME.py, imported only when called, so that a search starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(EXAMPLES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in EXAMPLES:
            return None
        command: click.Command = getattr(import_module(f"cli.{cmd_name}"), cmd_name)
        command.epilog = epilog(EXAMPLES[cmd_name])
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        # Click suggests from the commands that it holds, and this group holds none.
        self.commands = {name: click.Command(name) for name in EXAMPLES}
        return super().resolve_command(ctx, args)

    def main(self, *args: Any, **options: Any) -> NoReturn:
        # Read when NumPy loads. Its threads take longer to start than a search takes to run.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        options["standalone_mode"] = False
        terminal.fill_closed_streams()
        try:
            sys.exit(super().main(*args, **options) or 0)
        except click.Abort:
            sys.exit(INTERRUPTED)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except (click.ClickException, KbError, OSError) as error:
            terminal.tell(f"Error: {describe(error)}")
            leave(2 if isinstance(error, click.UsageError | BadRequest) else 1)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with terminal.guarded():
                return super().invoke(ctx)
        except BrokenPipeError:
            leave(PIPE_CLOSED)


def leave(status: int) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:
        os._exit(status)  # an orderly exit would flush again, and complain
    sys.exit(status)


def describe(error: Exception) -> str:
    match error:
        case click.UsageError(ctx=click.Context(command_path=command)):
            return f"{error.format_message()} See `{command} --help`."
        case click.ClickException():
            return error.format_message()
        case OSError(strerror=str(reason)):
            return f"{error.filename}: {reason}" if error.filename else reason
    return str(error)


@click.group(
    cls=Commands,
    name="condor-kb",
    epilog=epilog(OVERVIEW),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="condor-kb", message="condor-kb %(version)s")
def main() -> None:
    """Paste an HTCondor error; get the thread or field note that solved it."""
