"""What holds for every layout, and the plain and home-made ones."""

import json
import pickle
from pathlib import Path

import pytest
from factories import EXPORTS, KEY, PLAIN, read_csv, write_csv, write_plain_quiz
from hypothesis import given
from hypothesis import strategies as st
from quiz_files import FAULTS, ICE, MOODLE, get_notes, get_texts, get_totals, read_batch, write_key

from gapdb.domain.errors import GapdbError, InputError, ParameterError
from gapdb.sources.quiz.export import list_columns, read_export
from gapdb.sources.quiz.key_template import build_template_rows
from gapdb.sources.tables import read_sheets

EXPECTED = json.loads((EXPORTS / "expected.json").read_text("utf-8"))
SAMPLES = [name for name in EXPECTED["keyed_by"] if "gradebook" not in name]
PLAIN_HEADER = ",".join(PLAIN) + "\n"


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_gives_the_expected_answers(name):
    keys = {student["student_id"]: student[EXPECTED["keyed_by"][name]["holds"]] for student in EXPECTED["students"]}
    batch = read_batch(EXPORTS / name, KEY)
    assert get_texts(batch) == {
        (keys[student_id], question): text
        for student_id, texts in EXPECTED["answers"].items()
        for question, text in texts.items()
    }
    assert "not read" not in get_notes(batch)
    for question in EXPECTED["skipped_with_a_note"].get(name, ()):
        assert any(question in rejection.place for rejection in batch.rejections)


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "plain.csv"])
def test_a_filled_template_matches_its_export(name):
    export = pickle.loads(pickle.dumps(read_export(read_sheets(EXPORTS / name), {})))
    rows = [
        (question_id, text, "" if "unit of energy" in text else "A reference.", max_points or 1)
        for question_id, text, _, max_points in build_template_rows(export)
    ]
    assert (export.student_count, len(read_batch(EXPORTS / name, write_key(*rows)).answers)) == (6, 18)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("google-truncated.csv", "row 7: 6 cells under a header of 12, so the file is cut short"),
        ("moodle-truncated.csv", "row 7: 11 cells under a header of 21, so the file is cut short"),
        ("moodle-missing-cell.csv", "row 4: 20 cells under a header of 21, so a cell is missing"),
        ("moodle-header-only.csv", "has a header and no answers"),
        ("moodle-grades-report.csv", "is Moodle's Grades report.*Responses report"),
        (MOODLE / "b-grades.csv", "is Moodle's Grades report"),
        (MOODLE / "gradebook.csv", "is Moodle's gradebook"),
        (EXPORTS / "canvas_gradebook_import.csv", "is a Canvas gradebook"),
        (KEY, "looks like an answer key"),
    ],
)
def test_a_damaged_or_wrong_download_is_named(name, message):
    with pytest.raises(InputError, match=message):
        read_batch(FAULTS / name, KEY)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("colour,size\nred,4\n", "row 1: no known layout"),
        (PLAIN_HEADER, "no answers"),
        (PLAIN_HEADER + "s,Q1,q,r,1,one, two\n", "row 2: 7 cells under a header of 6"),
        (PLAIN_HEADER + "s,Q1,q,r,1,one\nt,Q1,q,r", "row 3: 4 cells under a header of 6, so the file is cut short"),
        (PLAIN_HEADER + "s,Q1,q,r,1,one\ns,Q1,q,r,1,two\n", "rows 2 and 3.*more than once"),
        (PLAIN_HEADER + "s,Q1,q,r,1,one\nt,Q1,q,r,2,two\n", "row 3: Q1 is out of 2 here"),
        ("Last Name,Username,Quiz [Total Pts: 10] |123\nLee,sam,4\n", "Blackboard's Grade Center"),
        ("OrgDefinedId,Username,Quiz Points Grade,End-of-Line Indicator\n#1,#a,4,#\n", "a Brightspace gradebook"),
        ("Question Id,Question Title,Answered Student Count\n1,Why?,30\n", "Canvas's Item Analysis"),
        ("ID number,Email address,Name,quiz,Feedback\n1,a@example.org,A,4,\n", "file of totals for Moodle"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_cause(content, message):
    Path("quiz.csv").write_text(content)
    with pytest.raises(InputError, match=f"quiz.csv.*{message}"):
        read_batch("quiz.csv")


@given(st.sampled_from(["moodle_responses.csv", "google_forms_quiz.csv", "canvas_student_analysis.csv"]), st.data())
def test_a_truncated_export_never_gives_a_shortened_answer(name, data):
    content = (EXPORTS / name).read_bytes()
    complete_texts = {cell.removeprefix("'") for row in read_csv(EXPORTS / name) for cell in row} | {""}
    Path("q.csv").write_bytes(content[: data.draw(st.integers(len(content) // 2, len(content)))])
    try:
        batch = read_batch("q.csv", KEY, encoding="utf-8")
    except GapdbError as error:
        assert "q.csv" in str(error)
    else:
        assert {answer.text for answer in batch.answers} <= complete_texts
        assert len(batch.answers) == 3 * len({answer.student for answer in batch.answers})


def test_a_skipped_row_leaves_its_student_without_a_total():
    rows = [["s1", "Q1", "q", "r", 5, "r", ""], ["s2", "Q1", "q", "r", 5, "r", "4 1/2"]]
    rows += [[student, "Q2", "p", "t", 5, "t", ""] for student in ("s1", "s2")]
    batch = read_batch(write_csv("q.csv", [[*PLAIN, "teacher_mark"], *rows, ["s3", "Q2", "p", "t", "1e999", "t", ""]]))
    assert get_totals(batch) == {"s1": 10, "s2": None}
    assert [(failure.place, failure.reason) for failure in batch.failures] == [
        ("q.csv, row 3", 'teacher_mark is "4 1/2"; write a number'),
        ("q.csv, row 6", 'max_points is "1e999"; write a finite number'),
    ]


def test_headers_that_only_start_like_a_prefix_keep_their_meaning():
    header = [
        "student",
        "question_id",
        "Mark scheme",
        "Mark out of",
        "Reference number",
        "answer",
        "reference_2",
        "mark_ann",
    ]
    batch = read_batch(write_csv("q.csv", [header, ["s", "Q1", "A gap.", 2, "X-17", "a gap", "A break.", 1]]))
    [answer] = batch.answers
    assert [reference.text for reference in answer.key.references] == ["A gap.", "A break."]
    assert (answer.key.max_points, answer.marks) == (2, (("ann", 1),))
    assert batch.notes == ['these columns are not read: "Reference number"']


def test_html_in_a_plain_answer_is_text():
    assert read_batch(write_plain_quiz("q.csv", ("s", "<b>bold</b> &amp;"))).answers[0].text == "<b>bold</b> &amp;"


def test_namesakes_and_a_student_named_mean_are_students():
    rows = [
        ["Name", ICE, "Notes"],
        ["Sam Lee", "air", ""],
        ["Sam Lee", "sea", "late"],
        ["Mean", "cold", ""],
        ["Average", "1.5", ""],
    ]
    batch = read_batch(write_csv("s.csv", rows), write_key())
    assert get_texts(batch) == {("Sam Lee", "Q1"): "air", ("Sam Lee (2)", "Q1"): "sea", ("Mean", "Q1"): "cold"}
    assert [rejection.reason for rejection in batch.rejections] == [
        "it is a summary row, not a student",
        "it is not in the key",
    ]
    assert get_texts(read_batch(write_plain_quiz("q.csv", ("Mean", "4")))) == {("Mean", "Q1"): "4"}


def test_totals_and_stray_rows_are_not_students():
    rows = read_csv(EXPORTS / "canvas_student_analysis.csv")
    batch = read_batch(write_csv("c.csv", [*rows, ["Total", *[""] * 8, "12"], ["see notes"]]), KEY)
    assert get_texts(batch) == get_texts(read_batch(EXPORTS / "canvas_student_analysis.csv", KEY))
    assert [rejection.reason for rejection in batch.rejections[:2]] == [
        "it is a summary row, not a student",
        "it names no student",
    ]


def test_columns_map_unusual_headers():
    path = write_csv("s.csv", [["Test"], ["Wer", "Nr", "Text"], ["s", "Q1", "air"]])
    assert list_columns(read_sheets(path)) == ["Wer", "Nr", "Text"]
    batch = read_batch(path, write_key(), columns={"student": "Wer", "question_id": "Nr", "answer": "Text"})
    assert get_texts(batch) == {("s", "Q1"): "air"}
    batch = read_batch(write_csv("s.csv", [["Wer", ICE], ["s", "air"]]), "key.csv", columns={"student": "Wer"})
    assert get_texts(batch) == {("s", "Q1"): "air"}
    with pytest.raises(ParameterError, match="there is no column role pupil"):
        read_batch(path, "key.csv", columns={"pupil": "Wer"})
