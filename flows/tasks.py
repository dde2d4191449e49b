"""The tasks and artifacts of the flows."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from prefect import task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE

from gapdb.flows.redaction import call_with_redaction, restore_errors
from gapdb.services.pipeline.batch_processing import BatchRequest, process_batch
from gapdb.services.refresh.failures import RETRY_DELAYS_SECONDS

Result = TypeVar("Result")


def _should_retry(_task: object, _task_run: object, state: Any) -> bool:
    return getattr(state.result(raise_on_failure=False), "is_transient", False)


TASK_OPTIONS: dict[str, Any] = {
    "task_run_name": "{name}",
    "cache_policy": NO_CACHE,
    "persist_result": False,
    "retries": len(RETRY_DELAYS_SECONDS),
    "retry_delay_seconds": RETRY_DELAYS_SECONDS,
    "retry_condition_fn": _should_retry,
}


@task(name="gapdb-task", **TASK_OPTIONS)
def local_task(name: str, function: Callable[[], Any]) -> Any:
    return call_with_redaction(function)


@task(name="gapdb-worker-task", **TASK_OPTIONS)
def worker_task(name: str, request: BatchRequest, step: str, entry_ids: list[int]) -> None:
    call_with_redaction(lambda: process_batch(request, step, entry_ids))


def run_as_task(name: str, function: Callable[[], Result]) -> Result:
    """The `TaskRunner` inside a flow. It raises the original error, so the flow must redact it again."""
    results: list[Result] = []  # not the task's result, which Prefect would traverse
    with restore_errors():
        local_task(name, lambda: results.append(function()))
    return results[-1]


def publish_table(kind: str, name: str, rows: Sequence[dict[str, Any]], description: str) -> None:
    """Create a table artifact. Prefect lists those with the same `kind` and `name` as versions of one artifact."""
    if rows:
        key = re.sub(r"[^a-z0-9]+", "-", f"{kind}-{name}".lower()).strip("-")
        create_table_artifact(list(rows), key=key, description=description)
