"""The exceptions that users see. A message states the cause; each interface words the remedy."""


class GapdbError(Exception):
    """A problem that the user can correct.

    The message names no option, command or page control. `parameter` is the Python API keyword that would correct
    the problem, `example` a valid value for it, and `operation` the Python API function to call instead.
    """

    def __init__(
        self, message: str, *, parameter: str | None = None, example: str | None = None, operation: str | None = None
    ) -> None:
        super().__init__(message)
        self.parameter, self.example, self.operation = parameter, example, operation


class InputError(GapdbError):
    """A file or a request body is malformed or ambiguous."""


class ParameterError(GapdbError):
    """A parameter is missing or invalid."""


class NotFoundError(GapdbError):
    """A named dataset, run, answer, system or file does not exist."""


class ConflictError(GapdbError):
    """The stored state has changed since the caller read it, and nothing was saved."""


class ConfirmationRequiredError(GapdbError):
    """The action would replace or remove data; `parameter` confirms it."""


class LimitExceededError(GapdbError):
    """The input or the result exceeds a stated limit."""


class StorageError(GapdbError):
    """The database or an output file cannot be read or written."""


class DependencyError(GapdbError):
    """A model, an optional package or an external server is unavailable."""
