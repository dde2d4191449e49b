"""The `cached` decorator, which stores the result of each call of a system's method in the database."""

import inspect
import json
from collections.abc import Callable, Collection
from functools import partial, wraps
from typing import Any

from gapdb.domain.analysis_cache import Analyzer
from gapdb.domain.errors import ParameterError
from gapdb.domain.system_outputs import CachedValue
from gapdb.systems.base import System
from gapdb.systems.parameters import hash_value


def cached(method: Callable[..., Any] | None = None, *, uses: Collection[str] | None = None) -> Callable[..., Any]:
    """Decorate a method of a `System`, so that it runs once for each combination of arguments.

    Each result is committed as soon as the method returns. It must be JSON data; a NumPy array becomes a list.
    The cache key also holds the system's code and its parameters, or only the parameters named in `uses`.
    """
    if method is None:
        return partial(cached, uses=uses)
    signature = inspect.signature(method)
    used_names = [uses] if isinstance(uses, str) else uses
    if inspect.iscoroutinefunction(method):
        raise ParameterError(f"{method.__qualname__} is a coroutine function, which cannot be cached; use threads")

    @wraps(method)
    def call_with_cache(*arguments: Any, **keywords: Any) -> Any:
        system = arguments[0] if arguments else None
        if not isinstance(system, System):
            raise ParameterError(f"{method.__qualname__} is cached, so it must be a method of a gapdb.System")

        def compute_value() -> CachedValue:
            return _serialize_result(method.__qualname__, method(*arguments, **keywords))

        if system.code_digest is None:  # called outside a run
            return json.loads(compute_value().value_json)
        digests = system.parameter_digests
        if unknown_names := sorted(set(used_names or ()) - digests.keys()):
            raise ParameterError(f"{method.__qualname__}: `uses` names {unknown_names[0]}, which is not a parameter")
        analyzer: Analyzer[str] = Analyzer(
            "cached-value",
            (
                method.__qualname__,
                system.code_digest,
                system.version,
                [(name, digests[name]) for name in sorted(digests if used_names is None else used_names)],
                system.settings.get_signature(*system.uses, "seed"),
            ),
            (CachedValue,),
            lambda _: [[compute_value()]],
        )
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        [analysis] = system.analysis_cache.analyse(analyzer, [hash_value(list(bound.arguments.values())[1:])])
        return json.loads(analysis.records[0].value_json)

    return call_with_cache


def _serialize_result(method_name: str, result: object) -> CachedValue:
    try:
        return CachedValue(json.dumps(result, default=lambda value: value.tolist()))
    except (AttributeError, TypeError, ValueError):
        raise ParameterError(
            f"{method_name} is cached and returned a {type(result).__name__} that is not JSON data; "
            "return numbers, strings, lists, dicts or NumPy arrays"
        ) from None
