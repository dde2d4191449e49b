"""The `export` command."""

from pathlib import Path
from typing import Any

import click

from gapdb.cli import options
from gapdb.util.console import strip_control_characters

EXPORT_FORMATS = ("moodle", "canvas", "blackboard", "brightspace", "feedback", "summary", "marks", "parquet", "duckdb")
"""Repeated from the service, so that `--help` does not import it."""


@click.command()
@click.argument("quiz", required=False)
@click.option("--to", "export_format", required=True, type=click.Choice(EXPORT_FORMATS))
@click.option("--out", required=True, type=options.FILE, help="A file; for feedback and parquet, a directory.")
@click.option("--step", default=0.01, show_default=True, help="Round each total to a multiple of this.")
@click.option("--column", help="The heading of the gradebook's column.")
@click.option("--hints", is_flag=True, help="In feedback, give the key's hints and withhold the model answers.")
@click.option("--system", metavar="NAME", help="Whose suggestions to export. [default: the quiz's own system]")
@options.force
@options.db
def export(quiz: str | None, export_format: str, out: Path, force: bool, db: str | None, **values: Any) -> None:
    """Write a gradebook file, feedback, a class summary or a snapshot."""
    from gapdb.services.database import Database
    from gapdb.services.review.exporting import ExportOptions, write_export

    with Database(db, create=False) as database:
        result = write_export(database, quiz, export_format, out, ExportOptions(**values), force)
    for note in result.notes:
        click.echo(strip_control_characters(note), err=True)


COMMANDS = (export,)
