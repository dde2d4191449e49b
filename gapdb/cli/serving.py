"""The `serve` command."""

from typing import Any

import click

import gapdb
from gapdb.cli import options
from gapdb.cli.operations import add_service_options


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option("--public-url", metavar="URL", help="The https address of a proxy in front of it.")
@click.option("--browser/--no-browser", default=True, help="Open it in the browser.")
@add_service_options
@options.db
def serve(**arguments: Any) -> None:
    """Serve the web app and the HTTP API. With --every or --cron, also refresh the registered sources."""
    gapdb.serve(**arguments)


COMMANDS = (serve,)
