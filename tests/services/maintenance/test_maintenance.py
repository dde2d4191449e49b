"""`gapdb db`: backups, copies, checks and pruning."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from factories import (
    EXAMPLE,
    grade_with_overlap,
    invoke_cli,
    load_view_contents,
    query_rows,
    run_pipeline,
    write_plain_quiz,
)
from sqlalchemy import text

import gapdb
from gapdb.store.database import Database


def test_a_restored_backup_is_equal_and_writable(db, new_database):
    run_pipeline(EXAMPLE, systems=["fa-e", "rte-2"])
    assert invoke_cli("db", "backup", "copy.db").exit_code == 0
    restored = new_database()
    assert invoke_cli("db", "restore", "copy.db", "--db", restored).exit_code == 0
    assert load_view_contents(restored) == load_view_contents()
    assert query_rows("FROM parses ORDER BY 1", restored) == query_rows("FROM parses ORDER BY 1")
    grade_with_overlap(write_plain_quiz("next.csv", ("s", "It pumps.")), db=restored)
    assert invoke_cli("db", "check", "--db", restored).stdout == "ok\n"


def test_sqlite_is_copied_to_postgresql(postgres):
    run_pipeline(EXAMPLE, systems=["keypoints"])
    result = invoke_cli("db", "copy", url := postgres.new_database())
    assert result.exit_code == 0 and postgres.password not in result.stderr
    assert load_view_contents(url) == load_view_contents()
    assert [run.id for run in run_pipeline(EXAMPLE, systems=["keypoints", "no-gaps"], db=url)] == [1, 2]


def test_nothing_is_replaced_without_force(db):
    grade_with_overlap(EXAMPLE)
    gapdb.backup("copy.db")
    grade_with_overlap(write_plain_quiz("next.csv", ("s", "It pumps.")))
    Path("junk.db").write_text("not a database " * 100)
    for arguments, message in (
        (("backup", "copy.db"), "exists"),
        (("restore", "copy.db"), "holds data"),
        (("restore", "junk.db", "--force"), "not a backup"),
        (("restore", "absent.db", "--force"), "no backup"),
        (("copy", db, "--force"), "itself"),
    ):
        assert message in invoke_cli("db", *arguments).stderr
    assert query_rows("SELECT count(*) FROM datasets") == [(2,)]
    gapdb.restore("copy.db", force=True)
    assert query_rows("SELECT name FROM datasets") == [("quiz",)]


def test_an_empty_file_is_no_backup(db):
    grade_with_overlap(EXAMPLE)
    Path("empty.db").touch()
    assert "not a backup" in invoke_cli("db", "restore", "empty.db", "--force").stderr
    assert query_rows("SELECT name FROM datasets") == [("quiz",)]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("UPDATE answer_revisions SET text = 'x'", "has been altered"),
        ("DELETE FROM grades", "has no suggestions"),
        ("DROP VIEW gap_metrics", "gap_metrics is missing"),
        ("DROP TABLE vettings", "schema differs"),
    ],
)
def test_check_reports_corruption(db, statement, expected):
    grade_with_overlap(EXAMPLE)
    with Database() as database, database.begin_write() as connection:
        connection.execute(text(statement))
    result = invoke_cli("db", "check")
    assert result.exit_code == 1 and expected in result.stdout


def test_check_reports_foreign_key_violations_and_corrupt_pages():
    grade_with_overlap(EXAMPLE)
    with closing(sqlite3.connect("gapdb.db")) as database, database:
        database.execute("DELETE FROM students")
        [(page,)] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'grades'")
    assert gapdb.check() == ["rows of answers point to missing rows of students"]
    with Path("gapdb.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    result = invoke_cli("db", "check")
    assert result.exit_code == 1 and "malformed" in result.output


def test_pruning_keeps_the_current_version_the_fit_and_every_mark(db):
    for answer_text in ("It makes bile.", "It stores fat.", "It moves the blood."):
        quiz = write_plain_quiz(
            "quiz.csv",
            ("a", "It pumps blood.", 2),
            ("b", "It beats.", ""),
            ("c", answer_text, len(answer_text) % 3),
            more=["teacher_mark"],
        )
        run_pipeline(quiz, systems=["fa-e", "word-overlap"])
    assert query_rows("SELECT count(DISTINCT version) FROM grade_scores JOIN run_list USING (run_id)") == [(3,)]
    before, marks, [(analyses,)] = (
        load_view_contents(),
        query_rows("FROM teacher_marks ORDER BY 1"),
        query_rows("SELECT count(*) FROM analyses"),
    )
    assert gapdb.prune(keep=2) == (1, 2)
    assert invoke_cli("db", "prune", "--yes").stderr == "Deleted 1 version and 2 runs.\n"
    history_views = dict.fromkeys(["metric_history", "check_results"])  # they lose the deleted versions' rows
    assert load_view_contents() | history_views == before | history_views
    assert (query_rows("FROM teacher_marks ORDER BY 1"), gapdb.check()) == (marks, [])
    assert query_rows("SELECT count(*) FROM analyses")[0][0] < analyses
    assert [run.id for run in run_pipeline(quiz, systems=["fa-e"])] == [5]


def test_pruning_keeps_a_version_that_a_view_shows(db):
    run_pipeline(write_plain_quiz("quiz.csv", ("a", "It pumps."), ("b", "It beats.")), systems=["no-gaps"])
    run_pipeline(write_plain_quiz("quiz.csv", ("a", "It pumps."), ("b", "It rests.")), systems=["all-gaps"])
    assert gapdb.prune() == (0, 0)
