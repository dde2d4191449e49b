"""Text helpers for the terminal, and progress bars on standard error."""

import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def strip_control_characters(text: str) -> str:
    """Replace the control characters of `text`, except line feeds, so that a terminal interprets none."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def pluralize(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def show_progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar on a terminal while the block runs, and yield the function that advances it."""
    if not sys.stderr.isatty() or logging.getLogger("gapdb").level > logging.INFO:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda steps: bar.advance(task, steps)
