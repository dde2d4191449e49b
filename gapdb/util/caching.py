"""A cache for values that are slow to load and shared between threads."""

from collections.abc import Callable
from functools import lru_cache, wraps
from threading import Lock
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def thread_safe_cache(load: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Cache the latest result of `load`. A second thread waits for it, where `lru_cache` alone would load it again."""
    lock, cached_load = Lock(), lru_cache(maxsize=1)(load)

    @wraps(load)
    def load_with_lock(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        with lock:
            return cached_load(*arguments, **keywords)  # type: ignore[arg-type]

    return load_with_lock
