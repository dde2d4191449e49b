"""Runs checks on a table through Great Expectations."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from numbers import Real
from typing import Any

from gapdb.domain.checks import Check, CheckResult
from gapdb.domain.errors import InputError
from gapdb.util.process_pool import ProcessPool

Columns = Mapping[str, Sequence[object]]
Evaluation = tuple[CheckResult, list[int]]
"""A result, and the indexes of the rows that failed."""


def build_expectation(check: Check) -> Any:
    """Raise InputError if Great Expectations does not know the type or arguments of `check`."""
    from great_expectations.exceptions import GreatExpectationsError
    from great_expectations.expectations.registry import get_expectation_impl

    try:
        return get_expectation_impl(check.expectation)(**check.arguments, meta={"name": check.name})
    except (GreatExpectationsError, TypeError, ValueError) as error:
        raise InputError(f"{check.name} is not a valid expectation: {' '.join(str(error).split())}") from None


def evaluate_checks(columns: Columns, checks: Sequence[Check]) -> list[Evaluation]:
    """Return one evaluation for each of `checks`, whose names must be unique. A check that raises has failed."""
    import great_expectations as gx
    import pandas as pd
    from great_expectations.data_context.types import base

    config = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
    )
    data_source = gx.get_context(project_config=config, mode="ephemeral").data_sources.add_pandas("gapdb")
    definition = data_source.add_dataframe_asset("answers").add_batch_definition_whole_dataframe("all")
    suite = gx.ExpectationSuite("answers", [build_expectation(check) for check in checks])
    validation = definition.get_batch({"dataframe": pd.DataFrame(columns)}).validate(suite, result_format="COMPLETE")
    results = {result.expectation_config.meta["name"]: result for result in validation.results}
    return [_build_evaluation(check, results[check.name]) for check in checks]


def evaluate_checks_concurrently(
    columns: Columns, checks: Sequence[Check], concurrent_task: Callable[[], object]
) -> list[Evaluation]:
    """Call `concurrent_task` while a worker process imports Great Expectations, which takes two seconds."""
    with closing(ProcessPool(1)) as pool:
        future = pool.submit(evaluate_checks, columns, checks)
        concurrent_task()
        return future.result()


def _build_evaluation(check: Check, validation_result: Any) -> Evaluation:
    details = validation_result.result
    row_count, unexpected_count = (
        None if details.get(name) is None else int(details[name]) for name in ("element_count", "unexpected_count")
    )
    result = CheckResult(
        check.name,
        check.expectation,
        check.scope,
        check.severity,
        bool(validation_result.success),
        _to_finite_float(details.get("observed_value")),
        _to_finite_float(check.arguments.get("min_value")),
        _to_finite_float(check.arguments.get("max_value")),
        row_count,
        unexpected_count,
    )
    return result, [int(index) for index in details.get("unexpected_index_list") or ()]


def _to_finite_float(value: object) -> float | None:
    """Only numbers are stored: another observed value may be a student's text."""
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None
