"""Keeps error messages, which may quote an answer, out of Prefect's states and logs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from gapdb.domain.errors import DependencyError
from gapdb.services.refresh.failures import classify_error, is_transient

Result = TypeVar("Result")


class RedactedError(Exception):
    """Carries an error through Prefect, which records only this message."""

    def __init__(self, message: str, is_transient: bool, original: Exception | None = None) -> None:
        super().__init__(message)
        self.is_transient = is_transient
        self.original = original or DependencyError(f"a task on another worker failed with {message}")

    def __reduce__(self) -> tuple[Any, ...]:
        """Omit `original`: Prefect pickles a failed flow's exception to disk, even with `persist_result=False`."""
        return RedactedError, (str(self), self.is_transient)


def call_with_redaction(function: Callable[[], Result]) -> Result:
    try:
        return function()
    except RedactedError:
        raise
    except Exception as error:
        redacted = RedactedError(": ".join(classify_error(error)), is_transient(error), error)
    raise redacted  # outside the handler, since Prefect would log the original as its `__context__`


@contextmanager
def restore_errors() -> Iterator[None]:
    """Raise the original of a RedactedError. Never let that error propagate out of a flow or task."""
    try:
        yield
    except RedactedError as redacted:
        raise redacted.original from redacted.original.__cause__
