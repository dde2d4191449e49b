"""Takes sources through ingestion and the steps. The flows call the same methods, one step at a time."""

import logging
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from sqlalchemy import Connection

from gapdb.domain.errors import NotFoundError
from gapdb.domain.runs import Run, Version
from gapdb.domain.settings import Settings
from gapdb.services.ingestion.importing import find_stored_version, ingest_source
from gapdb.services.ingestion.reading import Source
from gapdb.services.pipeline.batch_processing import STEPS, BatchTask
from gapdb.services.pipeline.jobs import Job, filter_gradable, grades_independently
from gapdb.services.pipeline.run_config import RunConfig, find_applicable_systems, resolve_run_config
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.pipeline.worker_pool import WorkerPool
from gapdb.store.corpus_reader import Entry, load_entries
from gapdb.store.database import Database
from gapdb.store.incremental_copy import copy_unchanged_suggestions
from gapdb.store.reviews import count_reviews
from gapdb.store.runs import find_run, get_run_or_successor, is_superseded, load_current_runs, reactivate_run, start_run
from gapdb.store.suggestions import load_graded_entry_ids
from gapdb.store.version_lookup import find_version_id
from gapdb.store.versions import get_current_version, get_version
from gapdb.systems.registry import DEFAULT_SYSTEM, NamedSystem, list_installed_systems
from gapdb.util.console import show_progress

logger = logging.getLogger(__name__)

ProgressCallback = Callable[[str, int, int], None]
"""Receives the step, the finished task count and the total task count."""


def track_step(
    step: str, task_count: int, completions: Iterable[object], watcher: ProgressCallback | None = None
) -> None:
    """Consume `completions`, which yields once for each finished task, and report the progress."""
    watcher = watcher or (lambda *_: None)
    watcher(step, 0, task_count)
    logger.debug("Step %s: starting %d tasks", step, task_count)
    with show_progress(step.capitalize(), task_count) as advance:
        for finished_count, _ in enumerate(completions, 1):
            watcher(step, finished_count, task_count)
            advance(1)


def find_dataset_version(database: Database, dataset: str, number: int | None = None) -> Version:
    """Return version `number` of `dataset`, by default the current one."""
    with database.begin_read() as connection:
        current = get_current_version(connection, dataset)
        if number is None:
            return current
        version_id = find_version_id(connection, current.dataset_id, number)
        if version_id is None:
            raise NotFoundError(f"{dataset} has no version {number}; its current version is {current.number}")
        return get_version(connection, version_id)


@dataclass
class RunPlan:
    """The runs of a pipeline, and a job for each unfinished one. Close it to stop its worker processes."""

    database: Database
    runs: dict[int, Run] = field(default_factory=dict)
    jobs: dict[int, Job] = field(default_factory=dict)
    completed_steps: set[str] = field(default_factory=set)
    workers: WorkerPool = field(default_factory=WorkerPool)

    def list_tasks(self, step: str) -> list[BatchTask]:
        if step in self.completed_steps:
            return []
        return [
            BatchTask(job, step, index, entries)
            for job in self.jobs.values()
            for index, entries in enumerate(job.get_batches(step))
        ]

    def load_runs(self) -> list[Run]:
        with self.database.begin_read() as connection:
            return [get_run_or_successor(connection, run) for run in self.runs.values()]

    def close(self) -> None:
        self.workers.close()


@dataclass
class Pipeline:
    database: Database
    sources: Sequence[Source | Version]
    """A `Version` is a dataset that is already stored."""
    systems: Sequence[NamedSystem] = ()
    """By default, all that apply to each source."""
    settings: Sequence[Settings] = (Settings(),)
    refit: bool = False
    include_current_systems: bool = False
    """Whether to also run each system that the views show for a dataset, so that they do not mix versions."""
    watcher: ProgressCallback | None = None
    versions: dict[int, Version] = field(default_factory=dict)
    """By source index."""

    def run(self) -> list[Run]:
        track_step("ingest", len(self.sources), map(self.ingest_source, range(len(self.sources))), self.watcher)
        with closing(self.plan_runs()) as plan:
            for step in STEPS:
                if tasks := plan.list_tasks(step):
                    track_step(step, len(tasks), plan.workers.run_tasks(tasks, plan.workers.run_task), self.watcher)
            return plan.load_runs()

    def find_finished_runs(self) -> list[Run] | None:
        """Return the runs if all are finished and current, and otherwise None. Writes nothing."""
        runs = []
        for index, source in enumerate(self.sources):
            if not (version := source if isinstance(source, Version) else find_stored_version(self.database, source)):
                return None
            self.versions[index] = version
            with self.database.begin_read() as connection:
                _, configs, review_count = self._load_inputs(connection, version)
                for config in configs:
                    run = find_run(connection, version.id, config.get_signature(version, review_count))
                    if not run or run.status != "finished":
                        return None
                    runs.append(run)
        with self.database.begin_read() as connection:
            last_runs = {(run.version_id, run.system): run for run in runs}
            if any(is_superseded(connection, run) for run in last_runs.values()):
                return None
        return list(dict.fromkeys(runs))

    def preload_dependencies(self) -> None:
        """Load what a new source will need, for a caller that is waiting for another process."""
        if any(
            isinstance(source, Source) and not find_stored_version(self.database, source) for source in self.sources
        ):
            import great_expectations  # noqa: F401

            if load_models := self._get_model_loader():
                load_models()

    def ingest_source(self, index: int) -> Version:
        source = self.sources[index]
        if isinstance(source, Source):
            is_cold_start = not sys.modules.keys() & {"great_expectations", "spacy"}
            load_models = self._get_model_loader() if is_cold_start and len(self.sources) == 1 else None
            source = ingest_source(self.database, source, load_models)
            logger.debug("Ingested %s as version %d", source.dataset, source.number)
        self.versions[index] = source
        return source

    def plan_runs(self) -> RunPlan:
        """Start a run for each source and configuration that has none. Every source must be stored."""
        plan = RunPlan(self.database)
        for index, source in enumerate(self.sources):
            version = self.versions[index] = source if isinstance(source, Version) else self.versions[index]
            with self.database.begin_read() as connection:
                entries, configs, review_count = self._load_inputs(connection, version)
            for config in configs:
                self._add_run(plan, version, config, entries, review_count)
        return plan

    def _get_model_loader(self) -> Callable[[], object] | None:
        system = self.systems[0] if self.systems else find_system(DEFAULT_SYSTEM)
        return system.system_class.get_model_loader(self.settings[0])

    def _load_inputs(self, connection: Connection, version: Version) -> tuple[list[Entry], list[RunConfig], int]:
        """Read from one snapshot, so that each signature counts exactly the decisions that its entries hold."""
        entries = load_entries(connection, version)
        systems = self.systems or find_applicable_systems([entry.answer for entry in entries])
        requests = [(system, settings) for system in systems for settings in self.settings]
        if self.include_current_systems:
            current_names = {run.system for run in load_current_runs(connection, version.dataset_id)}
            requests += [(find_system(name), Settings()) for name in list_installed_systems() if name in current_names]
        configs = [
            resolve_run_config(connection, version, system, settings, self.refit)
            for system, settings in dict.fromkeys(requests)
        ]
        return filter_gradable(entries), configs, count_reviews(connection, version.dataset_id)

    def _add_run(
        self, plan: RunPlan, version: Version, config: RunConfig, entries: list[Entry], review_count: int
    ) -> None:
        signature, is_independent = config.get_signature(version, review_count), grades_independently(config, entries)
        with self.database.begin_write() as connection:
            if not (run := find_run(connection, version.id, signature)):
                shared_digest = config.digest if is_independent else None
                run = start_run(connection, version.id, config.system.name, config.chosen, signature, shared_digest)
                if shared_digest:
                    copy_unchanged_suggestions(connection, run, version.dataset_id, shared_digest)
            plan.runs[run.id] = run
            if run.status == "finished":
                reactivate_run(connection, run)
                logger.debug("Run %d (%s) on %s is already finished", run.id, run.system, run.dataset)
                return
            graded_ids = load_graded_entry_ids(connection, run.id)
        pending_entries = [entry for entry in entries if entry.id not in graded_ids]
        plan.jobs[run.id] = Job(self.database, run, version, config, entries, pending_entries, is_independent)
        logger.debug(
            "Run %d (%s) on %s: %d of %d answers are pending",
            *(run.id, run.system, run.dataset, len(pending_entries), len(entries)),
        )
