"""Configures the `gapdb` logger. No record may hold a student's text, name or id."""

import logging
import sys

from gapdb.util.console import strip_control_characters

VERBOSE_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


class _StandardErrorHandler(logging.Handler):
    """Looks `sys.stderr` up for each record, since progress bars replace it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(strip_control_characters(self.format(record)), file=sys.stderr, flush=True)


_handler = _StandardErrorHandler()


def configure_logging(level: int = logging.INFO) -> None:
    """Write records of `level` and above to standard error; at DEBUG, with their time and module."""
    _handler.setFormatter(logging.Formatter(VERBOSE_FORMAT if level <= logging.DEBUG else "%(message)s"))
    logger = logging.getLogger("gapdb")
    logger.setLevel(level)
    logger.addHandler(_handler)
    logger.propagate = False  # Prefect adds a root handler, which would repeat each record
