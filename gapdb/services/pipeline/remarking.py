"""Marks a quiz again after the teacher's decisions."""

from gapdb.services.ingestion.marking import mark_quiz
from gapdb.services.pipeline.runner import ProgressCallback, find_dataset_version
from gapdb.services.review.final_marks import find_marking_run
from gapdb.store.database import Database
from gapdb.store.runs import delete_run, load_finished_runs


def remark_quiz(database: Database, dataset: str, watcher: ProgressCallback | None = None) -> int:
    """Mark `dataset` with its own system and settings, and return its id.

    A run for every few decisions would accumulate, so those between the first and the new one are deleted.
    """
    version = find_dataset_version(database, dataset)
    new_run = mark_quiz(database, version, watcher=watcher)
    with database.begin_write() as connection:
        marking_run = find_marking_run(connection, version.dataset_id)
        comparable_runs = [
            run
            for run in load_finished_runs(connection, version.dataset_id)
            if (run.version_id, run.system, run.settings) == (new_run.version_id, new_run.system, new_run.settings)
        ]
        for run in comparable_runs[1:]:
            if run.id < new_run.id and run != marking_run:
                delete_run(connection, run.id)
    return version.dataset_id
