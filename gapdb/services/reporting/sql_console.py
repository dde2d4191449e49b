"""Runs a console query in a child process, so that its memory and time are capped whatever DuckDB allocates."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from gapdb.domain.errors import GapdbError, InputError, LimitExceededError
from gapdb.metrics.examples import load_example_queries as load_example_queries
from gapdb.models.views import VIEWS
from gapdb.store.database import Database

STARTUP_TIMEOUT_SECONDS = 60
POLL_SECONDS = 0.02
TIMEOUT_EXIT_CODE = 124
CHILD_SCRIPT = "from gapdb.services.reporting.sql_console import serve_query; serve_query()"
_query_slots = threading.BoundedSemaphore(2)


@dataclass(frozen=True)
class QueryLimits:
    timeout_seconds: float = 10
    memory_megabytes: int = 500
    """For the whole process: the interpreter, the copied rows and the query."""
    row_count: int = 500
    result_megabytes: int = 50


@dataclass(frozen=True)
class QueryResult:
    column_names: list[str]
    rows: list[tuple[Any, ...]]
    has_more_rows: bool


def describe_views() -> list[tuple[str, str, list[str]]]:
    """Return each view's name, description and column names."""
    return [(name, description, query.selected_columns.keys()) for name, (description, query) in VIEWS.items()]


def run_capped_query(database: Database, query: str, limits: QueryLimits) -> QueryResult:
    """Return the first `limits.row_count` rows of `query`. Raises LimitExceededError past any other limit."""
    request: bytes | None = pickle.dumps((database.url, query, limits))  # not an argument: the URL may hold a password
    command = [sys.executable, "-P", "-c", CHILD_SCRIPT]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # NumPy reserves a buffer for each thread
    with (
        _query_slots,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment) as child,
    ):
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS + limits.timeout_seconds
        response = None
        try:
            while response is None and time.monotonic() < deadline and not _exceeds_memory(child.pid, limits):
                with suppress(subprocess.TimeoutExpired):
                    response = child.communicate(request, timeout=POLL_SECONDS)[0]
                request = None
        finally:
            child.kill()
    if child.returncode == TIMEOUT_EXIT_CODE or (response is None and time.monotonic() >= deadline):
        raise LimitExceededError(f"the query was stopped after {limits.timeout_seconds:g} seconds; narrow it")
    outcome = pickle.loads(response) if response and child.returncode == 0 else None
    if outcome is None:
        raise LimitExceededError(f"the query needs more than {limits.memory_megabytes} MB of memory; narrow it")
    if isinstance(outcome, GapdbError):
        raise outcome
    return outcome


def _exceeds_memory(process_id: int, limits: QueryLimits) -> bool:
    """Only Linux enforces RLIMIT_DATA, so the parent also polls the child's resident size."""
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process_id).memory_info().rss > limits.memory_megabytes * 10**6
    return False


def serve_query() -> None:
    """In the child: read a request from standard input, and write its result, its error or None if memory ran out."""
    from gapdb.services.reporting.sql_query import execute_query

    url, query, limits = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_megabytes * 10**6,) * 2)
    # The child keeps its own time, so it also ends if the server is killed.
    threading.Timer(limits.timeout_seconds, os._exit, [TIMEOUT_EXIT_CODE]).start()
    try:
        with (
            Database(url, create=False) as database,
            execute_query(database, query, threads=1, memory_limit=f"{limits.memory_megabytes}MB") as cursor,
        ):
            response = pickle.dumps(_fetch_rows(cursor, limits))
    except GapdbError as error:
        response = pickle.dumps(error)
    except MemoryError:
        response = pickle.dumps(None)
    except Exception as error:  # such as a date that Python cannot represent
        response = pickle.dumps(InputError(f"the result cannot be read: {error}"))
    sys.stdout.buffer.write(response)
    sys.stdout.flush()
    os._exit(0)


def _fetch_rows(cursor: Any, limits: QueryLimits) -> QueryResult:
    column_names = [column[0] for column in cursor.description]
    rows: list[tuple[Any, ...]] = []
    character_count = 0
    while len(rows) <= limits.row_count and (row := cursor.fetchone()):
        rows.append(row)
        character_count += sum(len(str(value)) for value in row)
        if character_count > limits.result_megabytes * 10**6:
            raise LimitExceededError(f"the result is over {limits.result_megabytes} MB; narrow it")
    return QueryResult(column_names, rows[: limits.row_count], len(rows) > limits.row_count)
