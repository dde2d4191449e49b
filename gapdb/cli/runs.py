"""The commands that run systems."""

import logging
from collections.abc import Callable
from typing import Any

import click

import gapdb
from gapdb.cli import options
from gapdb.cli.output import print_leaderboards
from gapdb.cli.sql import sql

logger = logging.getLogger(__name__)


def add_source_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (options.splits, options.labels, options.columns, options.sheet, options.name, options.key):
        command = option(command)
    return command


@click.command()
@click.argument("sources", nargs=-1, required=True)
@options.systems
@options.settings
@add_source_options
@options.refit
@options.dask
@options.output_format
@options.data
@options.db
def run(sources: tuple[str, ...], style: str, **keywords: Any) -> None:
    """Run the flow from ingest to metrics.

    A source is a file, or the name of a public dataset, such as unt, scientsbank, beetle, saf or unt-gaps.
    """
    if leaderboards := gapdb.run(*sources, **keywords):
        print_leaderboards(leaderboards, style)
    else:
        logger.info("The suggestions are stored. There are no human marks, labels or gaps to measure them against.")


@click.command()
@click.argument("assignment", metavar="NAME=V1,V2,...")
@click.argument("sources", nargs=-1, required=True)
@options.systems
@click.option("--out", type=options.FILE, help="Plot the curves in an .html file.")
@options.settings
@add_source_options
@options.force
@options.output_format
@options.data
@options.db
def sweep(assignment: str, sources: tuple[str, ...], style: str, **keywords: Any) -> None:
    """Run once for each value of a setting or parameter."""
    name, text = options.parse_assignment(assignment)
    values = [value.strip() for value in text.split(",")]
    print_leaderboards(gapdb.sweep(name, values, *sources, **keywords), style)


@click.command()
@click.option("--delete", "run_ids", type=int, multiple=True, metavar="ID", help="Delete this run; may be repeated.")
@options.output_format
@options.db
@click.pass_context
def runs(context: click.Context, run_ids: tuple[int, ...], style: str, db: str | None) -> None:
    """List the runs with their settings, or delete runs."""
    if run_ids:
        gapdb.delete_runs(*run_ids, db=db)
    query = "SELECT run_id, dataset, version, system, settings, status, signature FROM run_list ORDER BY run_id"
    context.invoke(sql, query=query, style=style, db=db)


COMMANDS = (run, sweep, runs)
