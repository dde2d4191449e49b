"""From a platform's download to its gradebook, through the database."""

import re
from pathlib import Path

from factories import EXPORTS, KEY, PLAIN, grade_with_overlap, invoke_cli, read_csv, write_csv
from quiz_files import FAULTS, ICE, MOODLE, write_key, write_moodle_export

import gapdb
from gapdb.domain.totals import compute_totals
from gapdb.models.totals import VIEWS
from gapdb.store.database import Database


def read_moodle_upload(quiz):
    gapdb.export("moodle", "upload.csv", quiz, force=True)
    return {row[1].partition("@")[0]: float(row[-2]) for row in read_csv("upload.csv")[1:]}


def test_the_highest_of_two_unmarked_attempts_is_uploaded():
    result = invoke_cli("grade", MOODLE / "d-all.csv", "--key", MOODLE / "d-key.csv")
    assert "the highest attempt counts, for 2 students" in result.output
    assert read_moodle_upload("d-all") == {"ana.silva": 4, "sam.lee": 4, "sam.lee2": 4}


def test_the_mixed_quiz_has_one_total_in_the_gradebook_and_the_feedback():
    key = write_key(*read_csv(MOODLE / "b-key.csv")[2:4])
    invoke_cli("grade", MOODLE / "b-text.csv", "--key", key, "--grades", MOODLE / "b-grades.csv")
    totals = read_moodle_upload("b-text")
    assert [totals[name] for name in ("ana.silva", "omar.haddad", "pat.obrien")] == [10, 6.15, 3.85]
    gapdb.export("feedback", "feedback", "b-text")
    [page] = Path("feedback").glob("*omar*")
    assert re.search(r"Total: 6\.15 of 10", page.read_text("utf-8"))


def test_the_view_agrees_with_the_function(db):
    essay_key = write_csv("essays.csv", [read_csv(MOODLE / "b-key.csv")[index] for index in (0, 2, 3)])
    grade_rows = read_csv(MOODLE / "b-grades.csv")
    incomplete_grades = write_csv("grades.csv", [grade_rows[0], *grade_rows[2:]])
    graded_export = write_moodle_export(4, ("ana", "3.00", (ICE, "cold"), ("Why?", "because")))
    skipped_rows = [[student, question, question, "r", 5, "r", ""] for student in "st" for question in ("Q1", "Q2")]
    skipped_rows[2][-1] = "4 1/2"
    quizzes = [
        grade_with_overlap(MOODLE / "a-text.csv", MOODLE / "a-key.csv"),
        grade_with_overlap(MOODLE / "b-text.csv", essay_key, grades=incomplete_grades),
        grade_with_overlap(MOODLE / "b-right.csv", essay_key),
        grade_with_overlap(FAULTS / "ms-forms-typed-name.csv", write_key(), attempt="last"),
        grade_with_overlap(EXPORTS / "canvas_student_analysis.csv", KEY, attempt="last"),
        grade_with_overlap(graded_export, write_key(("Q1", ICE, "density", 2), ("Q2", "Why?", "heat", 2))),
        grade_with_overlap(write_csv("skipped.csv", [[*PLAIN, "teacher_mark"], *skipped_rows])),
    ]
    expected = {
        (quiz.name, total.student.key): (
            total.points and float(total.points),
            float(total.max_points),
            total.is_subtotal,
        )
        for quiz in quizzes
        for total in compute_totals(quiz)
    }
    with Database(db) as database, database.begin_read() as connection:
        rows = connection.execute(VIEWS["student_totals"][1]).all()
    assert {(row.dataset, row.student): (row.points, row.max_points, row.is_subtotal) for row in rows} == expected
    assert [name for name, (points, *_) in expected.items() if points is None] == [
        ("a-text", "sam.lee2@example.org"),
        ("b-text", "ana.silva@example.org"),
        ("skipped", "t"),
    ]
    assert (expected["moodle", "ana@example.org"], expected["b-right", "pat.obrien@example.org"]) == (
        (3, 4, False),
        (0, 8, True),
    )


def test_invalid_rows_are_stored_with_their_reasons():
    rows = [
        ["a", "Q1", "q", "r", 1, "valid", ""],
        ["b", "Q1", "q", "r", "five", "x", ""],
        ["c", "Q1", "q", "", 1, "y", ""],
        ["d", "Q1", "q", "r", 1, "z", 7],
        ["", "Q1", "q", "r", 1, "w", ""],
    ]
    quiz = grade_with_overlap(write_csv("q.csv", [[*PLAIN, "teacher_mark"], *rows]))
    assert sorted((rejection.place, rejection.reason, rejection.content) for rejection in quiz.skipped) == [
        ("q.csv, row 3", 'max_points is "five"; write a number', "x"),
        ("q.csv, row 4", "the reference is empty; write one", "y"),
        ("q.csv, row 5", "a mark is above max_points", "z"),
        ("q.csv, row 6", "it names no student", "w"),
    ]
