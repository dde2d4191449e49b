"""Words the remedy of an error for Python callers."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from gapdb.domain.errors import GapdbError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def add_remedy_notes(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Decorate an API function so that a traceback names the keyword or function that corrects its error."""

    @wraps(function)
    def call_with_notes(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except GapdbError as error:
            if error.parameter and not hasattr(error, "__notes__"):
                error.add_note(f"Use the keyword argument `{error.parameter}`.")
            elif error.operation and not hasattr(error, "__notes__"):
                error.add_note(f"Call gapdb.{error.operation}().")
            raise

    return call_with_notes
