"""Queues concurrent grading requests, and passes those that are waiting to one worker process as a batch."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from threading import Condition, Thread

from gapdb.domain.errors import DependencyError, LimitExceededError
from gapdb.services.pipeline.stateless_grading import GradedText, GradingRequest, grade_requests
from gapdb.util.process_pool import ProcessPool

logger = logging.getLogger(__name__)

MAX_QUEUED_CHARACTERS = 1_000_000
MAX_BATCH_CHARACTERS = 10_000
"""A batch stops growing here, so that a short request never waits for a long one that arrived after it."""
CHARACTERS_PER_ANSWER = 100
"""The fixed cost of an answer, in characters."""

BatchGrader = Callable[[Sequence[GradingRequest]], list[list[GradedText]]]
QueueItem = tuple[GradingRequest, Future[list[GradedText]]]


class OverloadError(LimitExceededError):
    """Too much work is waiting. The same request can succeed later."""


class GradingBatcher:
    """A request never waits for others to arrive: a batch is what was queued while the previous one ran."""

    def __init__(self, grade_batch: BatchGrader | None = None) -> None:
        """By default, batches run in a process that loads the models at the first request."""
        self._pool = ProcessPool(1)
        self._grade_batch = grade_batch or (lambda requests: self._pool.submit(grade_requests, requests).result())
        self._queue: deque[QueueItem] = deque()
        self._condition = Condition()
        self._is_closed = False
        Thread(target=self._process_queue, name="grading-batcher", daemon=True).start()

    def submit(self, request: GradingRequest) -> Future[list[GradedText]]:
        """Raises OverloadError if the queue is full."""
        future: Future[list[GradedText]] = Future()
        with self._condition:
            if sum(_estimate_cost(queued) for queued, _ in self._queue) >= MAX_QUEUED_CHARACTERS:
                raise OverloadError("too many answers are waiting to be graded; try again shortly")
            self._queue.append((request, future))
            self._condition.notify()
        return future

    def close(self) -> None:
        with self._condition:
            self._is_closed = True
            self._condition.notify()
        self._pool.close()

    def _process_queue(self) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._queue or self._is_closed)
                if self._is_closed:
                    return
                batch = [self._queue.popleft()]
                cost = _estimate_cost(batch[0][0])
                while self._queue and (cost := cost + _estimate_cost(self._queue[0][0])) <= MAX_BATCH_CHARACTERS:
                    batch.append(self._queue.popleft())
            if batch := [item for item in batch if item[1].set_running_or_notify_cancel()]:
                self._process_batch(batch)

    def _process_batch(self, batch: list[QueueItem]) -> None:
        """If a batch fails, each request is retried alone, so that one bad request does not fail the others."""
        logger.debug("Grading a batch of %d requests", len(batch))
        try:
            results = self._grade_batch([request for request, _ in batch])
        except Exception as error:
            if len(batch) > 1:
                for item in batch:
                    self._process_batch([item])
            elif isinstance(error, BrokenExecutor):
                batch[0][1].set_exception(DependencyError("the grading process has stopped; try again"))
            else:
                batch[0][1].set_exception(error)
        else:
            for (_, future), result in zip(batch, results, strict=True):
                future.set_result(result)


def _estimate_cost(request: GradingRequest) -> int:
    return sum(len(text) + CHARACTERS_PER_ANSWER for text in request.texts)
