"""Runs marking jobs and refreshes in worker processes, so that the pages stay responsive."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache
from threading import RLock, Thread
from typing import Any, NamedTuple

from sqlalchemy import URL

from gapdb.domain.errors import GapdbError
from gapdb.domain.source_status import SourceStatus
from gapdb.flows.launcher import refresh_once
from gapdb.services.database import Database
from gapdb.services.pipeline.remarking import remark_quiz
from gapdb.services.refresh.options import RefreshOptions, RefreshRequest
from gapdb.services.refresh.status import list_source_statuses
from gapdb.util.process_pool import ProcessPool, report_progress
from gapdb.web.remedies import format_error


class Stage(NamedTuple):
    title: str
    start_percent: int
    width_percent: int


STAGES = {
    "ingest": Stage("Checking the file", 0, 10),
    "extract": Stage("Finding the key points", 10, 10),
    "fit": Stage("Finding the key points", 20, 0),
    "align": Stage("Reading the answers", 20, 70),
    "grade": Stage("Marking", 90, 5),
    "evaluate": Stage("Adding up", 95, 5),
}
"""Each pipeline step's part of the progress bar."""
INITIAL_PROGRESS = (STAGES["ingest"].title, 0)


def report_step_progress(step: str, finished_count: int, task_count: int) -> None:
    """The `watcher` for a pipeline inside a job."""
    stage = STAGES[step]
    report_progress((stage.title, stage.start_percent + stage.width_percent * finished_count // max(task_count, 1)))


@cache
def _open_database(url: URL) -> Database:
    return Database(url)


def _run_job(url: URL, job: Callable[..., Any], *arguments: Any) -> Any:
    report_progress(INITIAL_PROGRESS)
    return job(_open_database(url), *arguments)


def _run_refresh(url: URL, options: RefreshOptions, request: RefreshRequest) -> list[SourceStatus]:
    refresh_once(database := _open_database(url), options, request)
    return list_source_statuses(database)


class BackgroundWorker:
    def __init__(self, database: Database, refresh_options: RefreshOptions | None = None) -> None:
        self._url, self._refresh_options = database.url, refresh_options or RefreshOptions()
        self._lock = RLock()
        self._pool = ProcessPool(1, on_progress=self._set_progress)
        self._progress: Sequence[Any] = INITIAL_PROGRESS
        self._remark_jobs: dict[str, Future[int]] = {}
        self._queued_remarks: set[str] = set()
        self._refresh_queue = ThreadPoolExecutor(1)
        self._refresh_pool: ProcessPool | None = None
        self._refresh_jobs: dict[RefreshRequest, Future[list[SourceStatus]]] = {}
        self._is_closed = False
        self.last_refresh: Future[list[SourceStatus]] | None = None

    def submit(self, job: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Call `job(database, *arguments)` in the worker process, after the jobs submitted before it."""
        return self._pool.submit(_run_job, self._url, job, *arguments)

    def request_remark(self, dataset: str) -> None:
        """Mark `dataset` again. All the calls during one such job cause exactly one more."""
        with self._lock:
            if dataset in self._remark_jobs and not self._remark_jobs[dataset].done():
                self._queued_remarks.add(dataset)
                return
            self._queued_remarks.discard(dataset)
            self._remark_jobs[dataset] = self.submit(remark_quiz, dataset, report_step_progress)
            # In a new thread: the callback runs in the pool's own, which cannot restart a broken pool.
            follow_up = Thread(target=self._start_queued_remark, args=(dataset,), daemon=True)
            self._remark_jobs[dataset].add_done_callback(lambda _: follow_up.start())

    def get_remark_status(self, dataset: str) -> dict[str, Any]:
        with self._lock:
            status = self.get_status(self._remark_jobs[dataset]) if dataset in self._remark_jobs else {"busy": False}
            return status | {"busy": status["busy"] or dataset in self._queued_remarks}

    def start_refresh(
        self, sources: Sequence[str] = (), accept: bool | Sequence[str] = False
    ) -> Future[list[SourceStatus]]:
        """Refresh `sources`, by default all. `accept` is True for all of `sources`, or lists `held_digest` values.

        An identical request that has not started yet is not queued again.
        """
        request = RefreshRequest(tuple(sources), tuple(sources if accept is True else accept or ()))
        with self._lock:
            if request not in self._refresh_jobs:
                self.last_refresh = self._refresh_jobs[request] = self._refresh_queue.submit(self._refresh, request)
            return self._refresh_jobs[request]

    def get_status(self, job: Future[Any]) -> dict[str, Any]:
        if not job.done():
            return {"busy": True, "stage": self._progress[0], "percent": self._progress[1]}
        if isinstance(error := job.exception(), GapdbError):
            return {"busy": False, "error": format_error(error)}
        if error:
            return {"busy": False, "error": f"The job stopped ({type(error).__name__}). Try again."}
        return {"busy": False, "result": job.result()}

    def close(self) -> None:
        """Kill the workers. An interrupted run resumes from its finished batches next time."""
        with self._lock:
            self._is_closed = True
            self._queued_remarks.clear()
        self._refresh_queue.shutdown(wait=False, cancel_futures=True)
        for pool in filter(None, (self._pool, self._refresh_pool)):
            pool.close()

    def _refresh(self, request: RefreshRequest) -> list[SourceStatus]:
        """Use a process of its own, so that marking never waits for a refresh and its memory is freed after it."""
        with self._lock:
            del self._refresh_jobs[request]
            if self._is_closed:
                return []
            pool = self._refresh_pool = ProcessPool(1)
        with closing(pool):
            return pool.submit(_run_refresh, self._url, self._refresh_options, request).result()

    def _set_progress(self, progress: Sequence[Any]) -> None:
        self._progress = progress

    def _start_queued_remark(self, dataset: str) -> None:
        with self._lock:
            if dataset in self._queued_remarks:
                self.request_remark(dataset)
