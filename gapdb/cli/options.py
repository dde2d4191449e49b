"""The options that several commands share."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

FILE = click.Path(path_type=Path)
OUTPUT_FORMATS = ("table", "csv", "json", "markdown", "latex")


def parse_assignment(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise click.BadParameter(f'"{text}" has no "="; write NAME=VALUE')
    return name.strip(), value.strip()


def _create_mapping_option(flag: str, metavar: str, separator: str, help_text: str) -> Any:
    """Return a repeatable option whose value is a dict of the assignments between matches of the regex `separator`."""

    def parse_mapping(_context: click.Context, _parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
        return dict(parse_assignment(assignment) for text in texts for assignment in re.split(separator, text))

    return click.option(flag, multiple=True, metavar=metavar, callback=parse_mapping, help=help_text)


db = click.option("--db", metavar="FILE|URL", help="The database. [default: $GAPDB_DB, else gapdb.db]")
data = click.option("--data", type=FILE, help="The directory of public data. [default: $GAPDB_DATA, else downloaded]")
force = click.option("--force", is_flag=True, help="Replace the output if it exists.")
key = click.option("--key", type=FILE, help="The answer key, if the file has no references of its own.")
name = click.option("--name", help="The name to store it under. [default: the file's name]")
systems = click.option(
    "--system",
    "systems",
    multiple=True,
    metavar="NAME",
    help="A system's name, module:Class, or a file of predictions; may be repeated. [default: all that apply]",
)
refit = click.option("--refit", is_flag=True, help="Fit the predicate clusters again, on the current version.")
dask = click.option(
    "--dask", metavar="ADDRESS", envvar="GAPDB_DASK", help="A Dask scheduler, whose workers share the work."
)
sheet = click.option("--sheet", help="The worksheet, if several hold answers.")
output_format = click.option("--format", "style", type=click.Choice(OUTPUT_FORMATS), default="table")
columns = _create_mapping_option(
    "--columns", "ROLE=HEADER,...", r",(?=\s*\w+\s*=)", 'Unusual headers, as in "student=Pupil no,answer=Text".'
)
labels = _create_mapping_option("--labels", "OLD=NEW,...", ",", 'Rename labels, as in "right=correct,wrong=incorrect".')
splits = _create_mapping_option("--splits", "OLD=NEW,...", ",", 'Rename splits, as in "fit=train".')


def settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add --settings and --set, and pass `command` one `settings`."""

    @click.option("--settings", "settings_file", type=FILE, help="A TOML file of settings.")
    @click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="A setting or a custom system's parameter, such as threshold=0.6; may be repeated.",
    )
    @wraps(command)
    def call_with_settings(settings_file: Path | None, assignments: tuple[str, ...], **options: Any) -> None:
        from gapdb.domain.settings import Settings, read_settings

        values = dict(map(parse_assignment, assignments))
        parsed = read_settings(settings_file, values) if settings_file else Settings().with_values(values)
        command(settings=parsed, **options)

    return call_with_settings
