"""Distributes batches over this machine's cores."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from threading import Lock, Semaphore

from gapdb.services.pipeline.batch_processing import BatchTask, build_batch_request, process_batch, run_batch_step
from gapdb.services.pipeline.jobs import Job
from gapdb.util.process_pool import ProcessPool

logger = logging.getLogger(__name__)

MAX_WORKERS = 4
"""Includes this process. Each worker loads its own parser, of about 500 MB."""
MIN_BATCHES_FOR_WORKERS = 4
"""The batch count from which a worker process saves more time than its start takes."""
MODEL_THREAD_COUNT = 2
"""A model that uses all cores needs no processes, only a second thread that prepares its next batch."""


def count_usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    """Runs each batch in this process if that is idle, and otherwise in a worker process."""

    def __init__(self) -> None:
        self._size = min(MAX_WORKERS, count_usable_cores())
        self._processes = ProcessPool(self._size - 1, environment={"OMP_NUM_THREADS": "1"})
        self._local_lock, self._model_semaphore = Lock(), Semaphore(MODEL_THREAD_COUNT)
        self._has_failed = self._is_closed = False

    def run_tasks(self, tasks: Sequence[BatchTask], run_task: Callable[[BatchTask], object]) -> Iterator[object]:
        """Yield once for each finished task. `run_task` is `self.run_task` or a wrapper of it."""
        with ThreadPoolExecutor(self._size) as threads:
            try:
                futures = [
                    threads.submit(copy_context().run, run_task, task)
                    for task in tasks
                    if self._is_parallel(task.job, task.step)
                ]
                yield from (future.result() for future in as_completed(futures))
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                self.close()
                raise
        yield from (run_task(task) for task in tasks if not self._is_parallel(task.job, task.step))

    def run_task(self, task: BatchTask) -> None:
        if task.job.config.system.system_class.uses_all_cores or not self._is_parallel(task.job, task.step):
            with self._model_semaphore:
                run_batch_step(task.job, task.step, task.entries)
        elif not (self._local_lock.locked() and self._run_in_worker(task)):
            with self._local_lock:
                if not self._is_closed:
                    run_batch_step(task.job, task.step, task.entries)

    def close(self) -> None:
        self._is_closed = True
        self._processes.close()

    def _is_parallel(self, job: Job, step: str) -> bool:
        system_class = job.config.system.system_class
        min_batch_count = MODEL_THREAD_COUNT if system_class.uses_all_cores else MIN_BATCHES_FOR_WORKERS
        return (
            self._size > 1
            and job.is_portable(step)
            and system_class.has_step("align")
            and len(job.get_batches(step)) >= min_batch_count
        )

    def _run_in_worker(self, task: BatchTask) -> bool:
        """Return False on failure. The caller then repeats the batch, which raises the error if it persists."""
        if self._has_failed:
            return False
        try:
            self._processes.submit(process_batch, build_batch_request(task.job), task.step, task.entry_ids).result()
        except Exception as error:
            if not self._is_closed:
                logger.warning("A worker process failed with %s; continuing without workers.", type(error).__name__)
            self._has_failed = True
        return not self._has_failed
