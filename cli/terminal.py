"""The one way out to the screen."""

import click
import msgspec


def json(value: object) -> None:
    click.echo(msgspec.json.encode(value))
