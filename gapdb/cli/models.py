"""The commands that download, train and calibrate models."""

from pathlib import Path
from typing import Any

import click

import gapdb
from gapdb.cli import options


@click.command()
@click.argument("sources", nargs=-1)
@click.option("--out", required=True, type=options.FILE, help="The directory for the parts.")
@click.option("--adapter", is_flag=True, help="Train the adapter too. It needs the `train` extra.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@options.force
@options.data
@options.db
def train(out: Path, sources: tuple[str, ...], **keywords: Any) -> None:
    """Fit `keypoints` to marked files or stored quizzes; with none, make the shipped parts again."""
    gapdb.train(out, *sources, **keywords)


@click.command()
def fetch() -> None:
    """Download the two models now, so that everything works offline afterwards. Damaged ones are replaced."""
    click.echo("\n".join(map(str, gapdb.fetch())))


@click.command()
@click.argument("quiz", required=False)
@click.option("--reset", is_flag=True, help="Go back to gapdb's own scale, for this quiz and later ones.")
@options.db
def severity(**keywords: Any) -> None:
    """Show how your marks on earlier quizzes have moved this quiz's suggestions."""
    click.echo(gapdb.severity(**keywords).describe())


COMMANDS = (train, fetch, severity)
