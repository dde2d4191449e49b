"""Kills, concurrent writers, full disks, restarts and broken downloads lose nothing."""

import multiprocessing
import random
import shutil
import signal
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from factories import (
    EXAMPLE,
    ROOT,
    grade_with_overlap,
    invoke_cli,
    query_rows,
    run_command,
    write_plain_quiz,
)
from run_results import load_run_results

import gapdb
from gapdb.domain.decisions import Decision
from gapdb.nlp import resources
from gapdb.services.pipeline import batch_processing
from gapdb.services.refresh.failures import is_transient
from gapdb.services.review.decisions import get_snapshot, save_decisions
from gapdb.store import engines
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database
from gapdb.store.versions import get_current_version

requires_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")
CLASS = [(f"s{number}", f"It pumps blood, says pupil {number}.") for number in range(300)]
KILL_COUNT = 10


def group_results_by_system(view_contents):
    results = defaultdict(list)
    for view, rows in view_contents.items():
        for row in rows:
            results[row[1]].append((view, row))
    return results


@requires_unix
def test_a_run_that_is_killed_repeatedly_gives_the_uninterrupted_results(new_database, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["fault_injection"])
    from fault_injection import run_until_statement

    def run_process(db, fatal_statement_number):
        counter = context.Value("i", 0, lock=False)
        (process := context.Process(target=run_until_statement, args=(db, fatal_statement_number, counter))).start()
        process.join()
        return process.exitcode, counter.value

    exit_code, statement_count = run_process(uninterrupted_db := new_database(), None)
    assert exit_code == 0
    expected, generator, kill_count = load_run_results(uninterrupted_db), random.Random(0), 0
    expected_by_system = group_results_by_system(expected)
    while kill_count < KILL_COUNT:
        db, analyses, remaining_count = new_database(), set(), statement_count
        while True:
            # Each process resumes the last one's run, so the kills get closer together towards the end.
            fatal_number = generator.randint(1, max(remaining_count * 2 // 3, statement_count // 4))
            # A transaction can be longer than the largest `fatal_number`, so the last process is not killed.
            if (exit_code := run_process(db, fatal_number if kill_count < KILL_COUNT else None)[0]) != -signal.SIGKILL:
                break
            kill_count, remaining_count = kill_count + 1, remaining_count - fatal_number // 2
            for system, results in group_results_by_system(load_run_results(db)).items():
                assert results == expected_by_system[system]
            assert analyses <= (analyses := set(query_rows("FROM analyses", db)))
        assert exit_code == 0
        assert load_run_results(db) == expected
        assert analyses <= set(query_rows("FROM analyses", db))
        assert gapdb.check(db=db) == []


def test_finished_batches_are_not_graded_again(db, monkeypatch):
    batch_sizes = []

    def interrupt_third_batch(job, batch):
        batch_sizes.append(len(batch))
        if len(batch_sizes) == 3:
            raise KeyboardInterrupt
        batch_processing.grade_batch(job, batch)

    monkeypatch.setattr("gapdb.services.pipeline.jobs.CHARACTERS_PER_BATCH", 3000)
    monkeypatch.setitem(batch_processing.STEPS, "grade", interrupt_third_batch)
    with pytest.raises(KeyboardInterrupt):
        grade_with_overlap(write_plain_quiz("quiz.csv", *CLASS))
    assert query_rows("FROM grade_predictions") == []
    assert len(grade_with_overlap("quiz.csv").answers) == sum(batch_sizes) - batch_sizes[2] == 300


def test_a_refresh_an_import_and_a_teacher_write_concurrently(db):
    gapdb.refresh(write_plain_quiz("quiz.csv", *CLASS), systems=["word-overlap", "no-gaps"])
    write_plain_quiz("quiz.csv", *CLASS, *((f"late {number}", f"It moves {number} litres.") for number in range(100)))
    decision_count = 0
    with ThreadPoolExecutor() as pool, Database() as database:
        commands = [
            pool.submit(run_command, "refresh"),
            pool.submit(run_command, "grade", "quiz.csv", "--system", "no-gaps"),
        ]
        while not all(command.done() for command in commands):
            name = f"s{decision_count % 300}/Q1"
            with database.begin_read() as connection:
                [entry] = load_entries(connection, version := get_current_version(connection, "quiz"), [name])
            decision = Decision(name, str(get_snapshot(entry)), comment=str(decision_count), points=1)
            save_decisions(database, version.dataset_id, [decision])
            decision_count += 1
            time.sleep(0.05)
    results = [command.result() for command in commands]
    assert [result.returncode for result in results] == [0, 0], [result.stderr for result in results]
    counts = query_rows("SELECT count(*), (SELECT count(*) FROM dataset_versions) FROM teacher_marks")
    assert counts == [(decision_count, 2)]
    assert decision_count > 10 and gapdb.check() == []


def test_a_writer_waits_beyond_sqlites_busy_timeout(monkeypatch):
    grade_with_overlap(write_plain_quiz("first.csv", *CLASS[:2]))
    monkeypatch.setattr(engines, "READ_TIMEOUT_MS", 50)
    with ThreadPoolExecutor(1) as pool, Database() as database:
        with database.begin_write():
            blocked_import = pool.submit(grade_with_overlap, EXAMPLE)
            time.sleep(1.5)
        assert len(blocked_import.result().answers) == 28


@requires_unix
def test_a_full_disk_is_an_error_that_changes_nothing():
    import resource

    grade_with_overlap(EXAMPLE)
    expected, quiz = load_run_results(), write_plain_quiz("big.csv", *((name, text * 100) for name, text in CLASS))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    for arguments in (("grade", quiz, "--system", "no-gaps"), ("db", "backup", "copy.db")):
        result = run_command(*arguments, preexec_fn=limit_file_size)
        assert result.returncode == 1 and "Make room" in result.stderr and "Traceback" not in result.stderr
    assert (load_run_results(), gapdb.check(), list(Path().glob("*copy*"))) == (expected, [], [])
    assert len(grade_with_overlap(quiz).answers) == 300


def test_a_postgresql_restart_is_a_transient_error(postgres, monkeypatch):
    def stop_server(job, batch):
        with job.database.begin_write() as connection:
            postgres.stop()
            connection.exec_driver_sql("SELECT 1")

    db = postgres.new_database()
    try:
        with monkeypatch.context() as patch, pytest.raises(gapdb.GapdbError) as error:
            patch.setitem(batch_processing.STEPS, "evaluate", stop_server)
            grade_with_overlap(EXAMPLE, db=db)
        result = invoke_cli("status", "--db", db)
    finally:
        postgres.start()
    assert is_transient(error.value) and result.exit_code == 1
    for message in (str(error.value), result.stderr):
        assert "Check the server" in message and postgres.password not in message
    for target in (db, None):
        grade_with_overlap(EXAMPLE, db=target)
    assert load_run_results(db, digits=9) == load_run_results(digits=9)


@pytest.mark.parametrize("fault", ["corrupt", "interrupted"])
def test_a_broken_model_download_leaves_nothing_and_the_next_works(fault, monkeypatch):
    def download(_, name, revision, local_dir):
        local_dir.mkdir(exist_ok=True)
        if name != "model.safetensors" or not is_broken:
            shutil.copy(model_directory / name, local_dir)
            return
        (local_dir / name).write_bytes(b"half")
        if fault == "interrupted":
            raise ConnectionError("reset")

    model_directory, is_broken = resources.ensure_entailment_files(), True
    monkeypatch.setenv("GAPDB_CACHE", "cache")
    monkeypatch.delenv("GAPDB_ENTAILMENT_MODEL", raising=False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(gapdb.GapdbError, match="could not download"):
        resources.ensure_entailment_files()
    assert [path for path in Path("cache/models").iterdir() if path.suffix != ".lock"] == []
    is_broken = False
    assert (resources.ensure_entailment_files() / "model.safetensors").stat().st_size > 1e8


@pytest.mark.parametrize("damaged_file", ["model.safetensors", "parser/model"])
def test_a_damaged_cached_model_is_named_and_fetched_again(damaged_file, monkeypatch):
    model_directories = {
        "_download_parser": resources.ensure_parser_files(),
        "_download_hub_model": resources.ensure_entailment_files(),
    }
    for name, directory in model_directories.items():
        monkeypatch.setattr(
            resources, name, lambda *arguments, source=directory: shutil.copytree(source, arguments[-1] / "model")
        )
    monkeypatch.setenv("GAPDB_CACHE", "cache")
    assert invoke_cli("fetch").exit_code == 0
    [path] = Path("cache/models").glob(f"*/{damaged_file}")
    path.write_bytes(path.read_bytes()[:5000])
    result = run_command("grade", EXAMPLE)
    assert result.returncode == 1 and "gapdb fetch" in result.stderr and "Traceback" not in result.stderr
    assert invoke_cli("fetch").exit_code == 0
    assert path.stat().st_size > 5000
