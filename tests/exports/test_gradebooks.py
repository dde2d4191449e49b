import csv
import io
from dataclasses import replace

import pytest
from factories import EXPORTS, KEY, read_csv, write_csv
from quiz_files import FAULTS, ICE, MOODLE, build_marked_quiz, read_batch, write_key

from gapdb.domain.corpus import Student
from gapdb.domain.errors import InputError, ParameterError
from gapdb.exports.gradebooks import GRADEBOOKS, build_gradebook

BLACKBOARD_COLUMN = "Quiz [Total Pts: 10] |123456"


def export_rows(batch, platform, **options):
    gradebook = build_gradebook(build_marked_quiz(batch), platform, **options)
    return list(csv.reader(io.StringIO(gradebook.text))), gradebook


def test_moodle_gets_each_identifier_in_its_own_column_and_no_row_without_a_total():
    rows, gradebook = export_rows(read_batch(MOODLE / "a-ids.csv", MOODLE / "a-key.csv"), "moodle")
    assert rows[0] == ["ID number", "Email address", "Username", "Name", "quiz", "Feedback"]
    assert [(row[0], row[2]) for row in rows[1:]] == [
        ("000101", "ana"),
        ("000102", "sam1"),
        ("000104", "zoe"),
        ("", "omar"),
        ("000106", "pat"),
    ]
    assert gradebook.notes == ["No total for Sam Lee (000103): an answer needs your mark."]
    assert '"Map to" to Email address' in gradebook.instructions
    assert "must be out of 7;" in gradebook.instructions


def test_a_subtotal_is_named_as_one():
    batch = read_batch(MOODLE / "b-text.csv", write_key(*read_csv(MOODLE / "b-key.csv")[2:4]))
    rows, gradebook = export_rows(batch, "moodle")
    assert (rows[0][3], float(rows[1][3])) == ("quiz (subtotal)", 8)
    assert gradebook.notes[0].startswith("These are subtotals")
    assert "a grade item of its own, not to the quiz" in gradebook.instructions
    assert export_rows(batch, "brightspace")[0][0][2] == "quiz (subtotal) Points Grade"


def test_canvas_gets_its_own_ids_and_the_quizs_maximum():
    rows, _ = export_rows(read_batch(EXPORTS / "canvas_student_analysis.csv", KEY), "canvas", column="Quiz (9001)")
    assert rows[:3] == [
        ["Student", "ID", "Section", "Quiz (9001)"],
        ["    Points Possible", "", "", "12.0"],
        ["Student D", "4104", "Section 1", "2.00"],
    ]


def test_blackboard_needs_its_column():
    batch = read_batch(EXPORTS / "blackboard_by_user.xls", KEY)
    assert export_rows(batch, "blackboard", column=BLACKBOARD_COLUMN)[0][:2] == [
        ["Username", BLACKBOARD_COLUMN],
        ["000101", "0.00"],
    ]
    with pytest.raises(ParameterError, match="Grade Center column's own heading"):
        export_rows(batch, "blackboard")


def test_brightspace_gets_its_import_format():
    assert export_rows(read_batch(FAULTS / "brightspace.csv", write_key()), "brightspace")[0] == [
        ["OrgDefinedId", "Username", "quiz Points Grade", "End-of-Line Indicator"],
        ["1001", "amoss", "3.00", "#"],
        ["1002", "broy", "0.00", "#"],
    ]


@pytest.mark.parametrize("platform", GRADEBOOKS)
def test_a_row_number_is_never_an_id(platform):
    with pytest.raises(InputError, match="has no student's number, username or email address"):
        export_rows(read_batch(FAULTS / "canvas-anonymous.csv", write_key()), platform, column=BLACKBOARD_COLUMN)


@pytest.mark.parametrize("header", ["Name", "Student"])
def test_a_name_is_never_an_id(header):
    batch = read_batch(write_csv("s.csv", [[header, ICE], ["Sam Lee", "a"], ["Sam Lee", "b"]]), write_key())
    rows, gradebook = export_rows(batch, "moodle")
    assert [(row[0], row[2][:7]) for row in rows[1:]] == [("", "Sam Lee")] * 2
    assert gradebook.notes == ["No number, username or email address is known for Sam Lee, Sam Lee (2)."]


def test_a_student_stored_with_only_a_key_keeps_it_as_the_id_number():
    batch = read_batch(write_csv("s.csv", [["Student", ICE], ["s", "a"]]), write_key())
    batch.answers = [replace(batch.answers[0], student=Student("000101", "Ana Silva"))]
    rows, gradebook = export_rows(batch, "moodle")
    assert (rows[1][:3], '"Map to" to ID number' in gradebook.instructions) == (["000101", "", "Ana Silva"], True)
