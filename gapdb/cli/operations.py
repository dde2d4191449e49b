"""The commands that operate gapdb as a service: `refresh`, `status` and `db`."""

import logging
import shlex
from collections.abc import Callable, Iterator
from dataclasses import astuple, fields
from typing import Any

import click

import gapdb
from gapdb.cli import options
from gapdb.cli.output import print_rows
from gapdb.domain.source_status import FAILURE_STATUSES, SourceStatus
from gapdb.util.console import strip_control_characters

logger = logging.getLogger(__name__)


SERVICE_OPTIONS = (
    click.option("--every", metavar="TIME", help="Keep refreshing at this interval, such as 90s, 15m, 2h or 1d."),
    click.option("--cron", metavar="LINE", help='Keep refreshing at these local times, such as "0 6 * * 1-5".'),
    click.option(
        "--stale-after",
        metavar="TIME|off",
        help="Report a source that has not changed for this long. Stored for the named sources, or else for all.",
    ),
    click.option(
        "--notify",
        metavar="URL",
        multiple=True,
        help="An Apprise URL for alerts and recoveries; may be repeated. [default: $GAPDB_NOTIFY, else none]",
        envvar="GAPDB_NOTIFY",
    ),
    click.option("--metric-drop", type=float, help="Alert when a metric falls by more than this. [default: 0.05]"),
    click.option(
        "--publish", type=options.FILE, help="Replace this .duckdb file or Parquet directory after each good refresh."
    ),
    click.option("--anonymous", is_flag=True, help="Leave names and texts out of the published snapshot."),
    options.dask,
)


def add_service_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `refresh` and `serve` share."""
    for add_option in reversed(SERVICE_OPTIONS):
        command = add_option(command)
    return command


@click.command()
@click.argument("sources", nargs=-1)
@add_service_options
@click.option("--expectations", metavar="FILE|off", help="A YAML or JSON file of data checks for the named sources.")
@click.option("--accept", is_flag=True, help="Store the named sources although they fail a check.")
@click.option("--forget", is_flag=True, help="Stop refreshing the named sources, and do nothing else.")
@options.systems
@options.settings
@options.key
@options.name
@options.columns
@options.sheet
@click.option("--encoding", metavar="NAME", help="The text encoding, such as mac-roman, if the assumed one is wrong.")
@click.option(
    "--attempt",
    type=click.Choice(["highest", "last", "first"]),
    help="Which of a student's attempts counts. [default: highest]",
)
@options.refit
@options.data
@options.db
def refresh(sources: tuple[str, ...], forget: bool, **arguments: Any) -> None:
    """Bring every registered source up to date, once or on a schedule.

    SOURCES are registered first: datasets, files, directories of exports, or URLs. It exits with 1 if any source
    has failed or is stale.
    """
    if not forget:
        statuses = gapdb.refresh(*sources, **arguments)
        _print_statuses(statuses, "table")
        if not (arguments["every"] or arguments["cron"]):
            _exit_on_failure(statuses)
    elif sources:
        gapdb.forget(*sources, db=arguments["db"])
    else:
        raise click.UsageError("name the sources to forget")


@click.command()
@options.output_format
@options.db
def status(style: str, db: str | None) -> None:
    """Show each source's state after the last refresh. It exits with 1 if any has failed or is stale."""
    if not (statuses := gapdb.status(db=db)):
        logger.info("No source is registered; `gapdb refresh SOURCE` adds one.")
    _print_statuses(statuses, style)
    _exit_on_failure(statuses)


def _print_statuses(statuses: list[SourceStatus], style: str) -> None:
    if style != "table":
        print_rows([field.name for field in fields(SourceStatus)], [astuple(status) for status in statuses], style)
        return
    rows = [
        [
            status.item or status.source,
            status.dataset,
            status.version,
            status.status,
            status.checked_at and f"{status.checked_at:%Y-%m-%d %H:%M}",
        ]
        for status in statuses
    ]
    if rows:
        print_rows(["source", "dataset", "version", "status", "checked, UTC"], rows)
    for status in statuses:
        for line in _describe_problem(status) if status.problem else ():
            click.echo(strip_control_characters(line), err=True)


def _describe_problem(status: SourceStatus) -> Iterator[str]:
    yield f"\n{status.item}: {status.problem}"
    if status.held_digest:
        yield f"If it is right as it is, run: gapdb refresh {shlex.quote(status.item or '')} --accept"
    elif status.status == "missing":
        yield f"If that is intended, run: gapdb refresh --forget {shlex.quote(status.item or '')}"


def _exit_on_failure(statuses: list[SourceStatus]) -> None:
    if any(status.status in FAILURE_STATUSES for status in statuses):
        raise click.exceptions.Exit(1)


@click.group()
def db() -> None:
    """Back up, restore, copy, check or prune the database."""


@db.command()
@click.argument("out", type=options.FILE)
@options.force
@options.db
def backup(**arguments: Any) -> None:
    """Write a snapshot to one file, also while the database is in use."""
    gapdb.backup(**arguments)


@db.command()
@click.argument("file", type=options.FILE)
@click.option("--force", is_flag=True, help="Replace all that the database holds.")
@options.db
def restore(**arguments: Any) -> None:
    """Load a backup into an empty database."""
    gapdb.restore(**arguments)


@db.command()
@click.argument("to", metavar="FILE|URL")
@click.option("--force", is_flag=True, help="Replace all that the other database holds.")
@options.db
def copy(**arguments: Any) -> None:
    """Copy everything into another database, such as from SQLite to PostgreSQL."""
    gapdb.copy(**arguments)


@db.command()
@options.db
def check(**arguments: Any) -> None:
    """Look for damage. It exits with 1 if there is any."""
    problems = gapdb.check(**arguments)
    click.echo(strip_control_characters("\n".join(problems)) or "ok")
    if problems:
        raise click.exceptions.Exit(1)


@db.command()
@click.option(
    "--keep", type=click.IntRange(1), default=1, show_default=True, help="The versions to keep of each dataset."
)
@click.option("--dataset", help="[default: all]")
@click.confirmation_option(prompt="Delete the earlier versions and replaced runs for good?")
@options.db
def prune(**arguments: Any) -> None:
    """Delete earlier versions and replaced runs. Teachers' marks stay."""
    gapdb.prune(**arguments)


COMMANDS = (refresh, status, db)
