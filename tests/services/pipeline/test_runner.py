"""Resuming runs, reusing analyses, and distributing batches over processes."""

import pytest
from factories import EXAMPLE, invoke_cli, query_rows, run_pipeline, write_plain_quiz
from run_results import load_run_results

import gapdb
from gapdb.domain.decisions import Decision
from gapdb.services.pipeline import batch_processing
from gapdb.services.pipeline.remarking import remark_quiz
from gapdb.services.pipeline.worker_pool import WorkerPool
from gapdb.services.review.decisions import get_snapshot, save_decisions
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.versions import get_current_version

ANSWERS = [("s1", "It pumps blood."), ("s2", "It makes bile."), ("s3", "It beats.")]


def test_an_interrupted_run_shows_nothing_and_resumes(monkeypatch):
    def interrupt(job, batch):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setitem(batch_processing.STEPS, "evaluate", interrupt)
        run_pipeline(EXAMPLE, systems=["fa-e"])
    assert query_rows("FROM gap_predictions") == []
    analyses = query_rows("FROM analyses")
    run_pipeline(EXAMPLE, systems=["fa-e"])
    run_pipeline(EXAMPLE, systems=["fa-e"], db="uninterrupted.db")
    assert query_rows("FROM analyses") == analyses
    metrics = "SELECT * EXCLUDE (run_id) FROM gap_metrics"
    assert query_rows(metrics) == query_rows(metrics, "uninterrupted.db") != []


def test_only_a_changed_answer_is_analysed_again():
    run_pipeline(write_plain_quiz("quiz.csv", *ANSWERS), systems=["rte-2"])
    [(last_id,)] = query_rows("SELECT max(id) FROM analyses")
    run_pipeline(write_plain_quiz("quiz.csv", *ANSWERS[:2], ("s3", "It thinks.")), systems=["rte-2"])
    new_kinds = query_rows(f"SELECT kind FROM analyses WHERE id > {last_id} ORDER BY 1")
    assert new_kinds == [("dependencies",), ("parse",), ("rte",)]
    assert query_rows("SELECT DISTINCT run_id FROM grade_predictions") == [(2,)]


def test_two_cores_give_the_results_of_one(monkeypatch):
    worker_results, run_in_worker = [], WorkerPool._run_in_worker

    def record_result(pool, task):
        worker_results.append(run_in_worker(pool, task))
        return worker_results[-1]

    monkeypatch.setattr(WorkerPool, "_run_in_worker", record_result)
    monkeypatch.setattr("gapdb.services.pipeline.jobs.CHARACTERS_PER_BATCH", 300)
    for core_count in (1, 2):
        monkeypatch.setattr("gapdb.services.pipeline.worker_pool.count_usable_cores", lambda count=core_count: count)
        run_pipeline(EXAMPLE, systems=["keypoints", "fa-b", "rte-1"], db=f"{core_count}.db")
    assert set(worker_results) == {True}
    assert load_run_results("2.db") == load_run_results("1.db")


def test_verbose_logs_each_step_and_no_student():
    quiz = write_plain_quiz("quiz.csv", ("Zebedee", "xylophone"))
    log = invoke_cli("refresh", quiz, "--system", "word-overlap", "--verbose").stderr
    for expected in ("1 of 1 answers are pending", "grade of 1 answers took", "evaluate of 1 answers took"):
        assert expected in log
    assert "Zebedee" not in log and "xylophone" not in log


def test_marking_again_keeps_the_system_and_settings_of_the_quiz_and_only_two_runs():
    gapdb.grade(write_plain_quiz("quiz.csv", *ANSWERS), system="word-overlap", settings=gapdb.Settings(seed=7))
    run_pipeline("quiz.csv", systems=["no-gaps"])
    with Database() as database:
        for index in range(3):
            with database.begin_read() as connection:
                entry = load_entries(connection, version := get_current_version(connection, "quiz"))[index]
            save_decisions(
                database, version.dataset_id, [Decision(entry.answer.name, str(get_snapshot(entry)), points=1)]
            )
            remark_quiz(database, "quiz")
    assert query_rows("SELECT run_id, system, settings FROM run_list ORDER BY 1") == [
        (1, "word-overlap", '{"seed": 7}'),
        (2, "no-gaps", "{}"),
        (5, "word-overlap", '{"seed": 7}'),
    ]
    assert query_rows("SELECT run_id FROM marking_runs") == [(5,)]
