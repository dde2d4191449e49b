"""The `gapdb` command."""

import errno
import io
import logging
import sys
from typing import Any

import click

import gapdb
from gapdb.cli import exporting, grading, keys, models, operations, results, runs, serving, sql, tokens
from gapdb.cli.remedies import format_error
from gapdb.domain.errors import GapdbError
from gapdb.util.console import strip_control_characters
from gapdb.util.garbage_collection import tune_garbage_collector
from gapdb.util.logs import configure_logging

LOG_LEVEL_KEY = "gapdb.log_level"


class ErrorTranslatingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        configure_logging(ctx.meta.get(LOG_LEVEL_KEY, logging.INFO))
        try:
            return super().invoke(ctx)
        except GapdbError as error:
            raise click.ClickException(strip_control_characters(format_error(error))) from error
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS):
                raise
            raise click.ClickException(f"cannot use {error.filename or 'a file'}: {error.strerror}") from error


@click.group(
    cls=ErrorTranslatingGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(gapdb.__version__, prog_name="gapdb")
def main() -> None:
    """Mark short answers, name their gaps, and measure each method against human judgement."""
    tune_garbage_collector()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows, a pipe's own encoding cannot hold every answer


def _set_log_level(context: click.Context, _: click.Parameter, level: int | None) -> None:
    if level:
        context.meta[LOG_LEVEL_KEY] = level
        configure_logging(level)


def _add_logging_options(command: click.Command) -> None:
    """Let `command` and its subcommands accept --verbose and --quiet."""
    for name, level, help_text in (
        ("--verbose", logging.DEBUG, "Log each step, with times."),
        ("--quiet", logging.WARNING, "Log only warnings and errors."),
    ):
        click.option(name, flag_value=level, expose_value=False, callback=_set_log_level, help=help_text)(command)
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _add_logging_options(subcommand)


for _module in (exporting, grading, keys, models, operations, results, runs, serving, sql, tokens):
    for _command in _module.COMMANDS:
        main.add_command(_command)
_add_logging_options(main)
