"""The entry point: finds the command, and turns faults into one line and an exit status."""

from importlib import import_module
from typing import Any

import click

from kb.errors import BadRequest, KbError

# Each is cli/NAME.py, imported only when called, so that a search starts quickly.
COMMANDS = ("search", "explain", "show", "serve", "sync", "ingest")
COMMANDS += ("stats", "export", "remove", "reindex")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (KbError, OSError) as error:
            failure = click.ClickException(str(error))
            failure.exit_code = 2 if isinstance(error, BadRequest) else 1
            raise failure from error


@click.group(cls=Commands)
@click.version_option(package_name="condor-kb")
def main() -> None:
    """Paste an HTCondor error; get the thread or field note that solved it."""
