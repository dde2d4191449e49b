"""Runs one step on one batch, in this process or in a worker that receives only ids."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock

from sqlalchemy import URL

from gapdb.domain.errors import DependencyError
from gapdb.services.pipeline.evaluation import evaluate_run
from gapdb.services.pipeline.grading import grade_batch
from gapdb.services.pipeline.jobs import EntryBatch, Job, get_unlabelled_answers
from gapdb.services.pipeline.run_config import RunConfig
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.runs import add_step_duration, get_run
from gapdb.store.versions import get_version

logger = logging.getLogger(__name__)

STEPS: dict[str, Callable[[Job, EntryBatch], None]] = {
    "extract": lambda job, batch: job.get_system(batch).extract(get_unlabelled_answers(batch)),
    "fit": lambda job, batch: job.get_system(batch).fit(),
    "align": lambda job, batch: job.get_system(batch).align(get_unlabelled_answers(batch)),
    "grade": grade_batch,
    "evaluate": evaluate_run,
}
"""The steps after ingestion, in order. Each is idempotent, also when two processes run it at once."""

_model_lock = Lock()


class WorkerMismatchError(DependencyError):
    """A worker would compute other results than the coordinator. The message holds no data."""


@dataclass(frozen=True, eq=False, repr=False)
class BatchTask:
    """One step on one batch of a job. It has no `repr`, since the entries hold students' text."""

    job: Job
    step: str
    index: int
    entries: EntryBatch

    @property
    def entry_ids(self) -> list[int]:
        return [entry.id for entry in self.entries]

    @property
    def name(self) -> str:
        batch_count = len(self.job.get_batches(self.step))
        return f"{self.step} {self.job.run.dataset} with {self.job.run.system}, batch {self.index + 1} of {batch_count}"


@dataclass(frozen=True)
class BatchRequest:
    """What a worker needs to rebuild a job. The `repr` of `url` omits its password."""

    url: URL
    dataset_token: str
    run_id: int
    config: RunConfig
    config_digest: str


def build_batch_request(job: Job) -> BatchRequest:
    return BatchRequest(job.database.url, job.version.token, job.run.id, job.config, job.config.digest)


def run_batch_step(job: Job, step: str, batch: EntryBatch) -> None:
    start_time = time.perf_counter()
    STEPS[step](job, batch)
    seconds = time.perf_counter() - start_time
    with job.database.begin_write(f"timing of run {job.run.id}") as connection:
        add_step_duration(connection, job.run.id, step, seconds)
    logger.debug("Run %d (%s): %s of %d answers took %.2f s", job.run.id, job.run.system, step, len(batch), seconds)


def process_batch(request: BatchRequest, step: str, entry_ids: list[int]) -> None:
    """Run `step` in a worker. A worker's threads run one at a time, since they share its models."""
    with _model_lock:
        job = _load_job(request)
        with job.database.begin_read() as connection:
            entries = {entry.id: entry for entry in load_entries(connection, job.version, entry_ids=entry_ids)}
        run_batch_step(job, step, [entries[entry_id] for entry_id in entry_ids if entry_id in entries])


@lru_cache(maxsize=1)
def _load_job(request: BatchRequest) -> Job:
    database = Database(request.url, create=False)
    with database.begin_read() as connection:
        run = get_run(connection, request.run_id)
        version = get_version(connection, run.version_id)
    config = replace(request.config)  # a copy without the cached digest, so that this machine computes its own
    if (version.token, config.digest) != (request.dataset_token, request.config_digest):
        raise WorkerMismatchError(
            "a worker has another database, gapdb version, settings file or processor than the coordinator; "
            "make them identical, and set GAPDB_FP32=1 everywhere if only some processors have bf16"
        )
    return Job(database, run, version, config)
