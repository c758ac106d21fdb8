"""Options that several commands share."""

import os
from pathlib import Path

import click

from kb.text import decode


def text(argument: str) -> str:
    """An argument as text, even if its bytes are not in the locale's encoding."""
    return decode(os.fsencode(argument))


def default_folder() -> Path:
    from platformdirs import user_data_path  # slow to import, and needless with --db

    return user_data_path("condor-kb", appauthor=False)


db = click.option(
    "--db",
    type=click.Path(path_type=Path),
    envvar="CONDOR_KB_DB",
    default=default_folder,
    show_envvar=True,
    metavar="DIR",
    help="The knowledge base's folder. By default, in your user data folder.",
)
engine = click.option(
    "--engine",
    type=text,
    envvar="CONDOR_KB_ENGINE",
    show_envvar=True,
    metavar="URL",
    help="Keep the index in this OpenSearch cluster.",
)
notes = click.option(
    "--notes",
    type=click.Path(path_type=Path),
    envvar="CONDOR_KB_NOTES",
    show_envvar=True,
    metavar="DIR",
    help="A folder of your site's own field notes.",
)
server = click.option(
    "--server",
    type=text,
    envvar="CONDOR_KB_SERVER",
    show_envvar=True,
    metavar="URL",
    help="Ask a site's shared instance, in place of your own knowledge base.",
)
json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
files = click.option(
    "--file",
    "files",
    type=click.Path(readable=False, allow_dash=True),
    multiple=True,
    metavar="FILE",
    help="Read the text from this file. May be repeated.",
)
