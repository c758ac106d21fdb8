"""Options that several commands share."""

from pathlib import Path

import click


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


def examples(*calls: str) -> str:
    """The end of a command's help. Click leaves a paragraph that starts with \\b unwrapped."""
    return "\n  ".join([f"\b\nExample{'s' * (len(calls) > 1)}:", *calls])
