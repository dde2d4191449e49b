"""Classifies errors without quoting their messages, which may hold a student's text, and retries transient ones."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from sqlalchemy.exc import OperationalError

from gapdb.domain import errors
from gapdb.services.pipeline.batch_processing import WorkerMismatchError
from gapdb.sources.downloads import DownloadError, TransientDownloadError

Result = TypeVar("Result")

RETRY_DELAYS_SECONDS = [1.0, 2.0, 4.0]
CATEGORIES: dict[type[BaseException], tuple[str, str | None]] = {
    errors.ConfirmationRequiredError: ("held_back", None),
    DownloadError: ("unreachable", None),
    WorkerMismatchError: ("dependency", None),
    errors.InputError: ("unreadable", "the file is malformed or ambiguous"),
    errors.LimitExceededError: ("too_large", "the file exceeds a size limit"),
    errors.ParameterError: ("configuration", "an option is missing or invalid"),
    errors.NotFoundError: ("configuration", "a file, dataset or system that it names does not exist"),
    errors.ConflictError: ("conflict", "the dataset changed during the refresh"),
    errors.StorageError: ("storage", "the database or an output file cannot be read or written"),
    errors.DependencyError: ("dependency", "a model, package or server is unavailable"),
}
"""For each error class: its category, and its cause, which is None if the error's message quotes no cell."""


class TaskRunner(Protocol):
    def __call__(self, name: str, function: Callable[[], Result]) -> Result:
        """Call `function`, retrying transient errors after RETRY_DELAYS_SECONDS. `name` is for display."""


def classify_error(error: BaseException) -> tuple[str, str]:
    """Return the category of `error`, and a cause that is safe for logs, Prefect and alerts."""
    for error_class, (category, cause) in CATEGORIES.items():
        if isinstance(error, error_class):
            return category, cause or str(error)
    if isinstance(error, OSError) and error.strerror:
        return "unreachable", error.strerror
    return "error", f"it raised {type(error).__name__}"


def format_problem(error: BaseException) -> str:
    """Return the full message of `error`, with its notes, for the status of a source."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, errors.GapdbError):
        return ". ".join([str(error), *getattr(error, "__notes__", ())])
    return f"{type(error).__name__}: {error}"


def is_transient(error: BaseException) -> bool:
    """Return whether a retry may succeed: after a network failure, or a lost connection to PostgreSQL."""
    if isinstance(error, errors.StorageError) and isinstance(cause := error.__cause__, OperationalError):
        return type(cause.orig).__module__.startswith("psycopg")
    return isinstance(error, TransientDownloadError | ConnectionError | TimeoutError)


def run_with_retries(name: str, function: Callable[[], Result]) -> Result:
    """The `TaskRunner` outside Prefect."""
    from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_chain, wait_fixed

    retrying = Retrying(
        retry=retry_if_exception(is_transient),
        stop=stop_after_attempt(len(RETRY_DELAYS_SECONDS) + 1),
        wait=wait_chain(*map(wait_fixed, RETRY_DELAYS_SECONDS)),
        reraise=True,
    )
    return retrying(function)
