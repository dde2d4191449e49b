"""A run that kills its own process at a chosen SQL statement. A fork server preloads this module."""

import os
import signal

import great_expectations  # noqa: F401
from factories import EXAMPLE, run_pipeline
from sqlalchemy import Engine, event

from gapdb.domain.settings import Settings
from gapdb.nlp.vectors import load_word_vectors
from gapdb.services.pipeline import jobs, worker_pool

SYSTEMS = ["keypoints", "fa-e", "rte-2"]
load_word_vectors(Settings())


def run_until_statement(db, fatal_statement_number, statement_counter):
    def count_statement(*_):
        statement_counter.value += 1
        if statement_counter.value == fatal_statement_number:
            os.kill(os.getpid(), signal.SIGKILL)

    jobs.CHARACTERS_PER_BATCH = 700
    worker_pool.MAX_WORKERS = 1  # a worker's statements would not be counted
    for event_name in ("after_cursor_execute", "commit"):
        event.listen(Engine, event_name, count_statement)
    run_pipeline(EXAMPLE, systems=SYSTEMS, db=db)
