"""Google Forms and Microsoft Forms."""

import pytest
from factories import EXPORTS, KEY, write_csv
from quiz_files import FAULTS, ICE, ICE_REFERENCE, get_notes, get_texts, get_totals, read_batch, write_key


def write_google_quiz(titles, *rows):
    """Each row has an (answer, score) pair per title."""
    header = [cell for title in titles for cell in (title, f"{title} [Score]", f"{title} [Feedback]")]
    body = [
        ["2026/03/02 9:00", f"s{index}@example.org", "0 / 3", *(cell for pair in row for cell in (*pair, ""))]
        for index, row in enumerate(rows)
    ]
    return write_csv("form.csv", [["Timestamp", "Username", "Total score", *header], *body])


def test_the_zipped_download_is_read():
    assert (
        read_batch(FAULTS / "google.csv.zip", KEY).answers == read_batch(EXPORTS / "google_forms_quiz.csv", KEY).answers
    )


def test_a_question_may_have_the_title_of_a_role():
    batch = read_batch(FAULTS / "forms-question-dropped.csv")
    assert [text for _, text, _ in batch.unkeyed_questions] == ["Mass", "Weight", "Density", "Family", "State"]
    titles = ["Time", "Label", "Answer", "Pupil", "Name", "Section"]
    rows = [
        ["Timestamp", "Email Address", *titles],
        ["1 May", "a@example.org", *["the opening that lets the light in"] * 6],
    ]
    assert [text for _, text, _ in read_batch(write_csv("form.csv", rows)).unkeyed_questions] == titles


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("forms-typed-identity.csv", [("7", "Ada Moss"), ("8", "Ben Roy")]),
        ("ms-forms-typed-name.csv", [("S101", "Ada Moss"), ("S102", "Ben Roy")]),
    ],
)
def test_a_typed_name_and_number_identify_the_student(name, expected):
    batch = read_batch(FAULTS / name, write_key())
    assert [(answer.student.id_number, answer.student.name) for answer in batch.answers] == expected
    assert (batch.unkeyed_questions, "these columns say who the student is" in get_notes(batch)) == ([], True)


def test_anonymous_responses_are_numbered_and_reported():
    batch = read_batch(
        write_csv("form.csv", [["Timestamp", ICE], ["1 May 9:00", "a"], ["1 May 9:01", "b"]]), write_key()
    )
    students = [(answer.student.key, answer.student.response_id) for answer in batch.answers]
    assert students == [("row 2", "1 May 9:00"), ("row 3", "1 May 9:01")]
    assert "no column says who the students are" in get_notes(batch)


def test_a_chosen_column_outranks_the_address():
    path = write_csv("form.csv", [["Timestamp", "Email Address", "Seat", ICE], ["1 May", "a@example.org", "B4", "x"]])
    assert get_texts(read_batch(path, write_key(), columns={"student": "Seat"})) == {("B4", "Q1"): "x"}


def test_the_forms_own_marks_are_added_and_kept():
    path = write_google_quiz(
        [ICE, "Which is a metal?"],
        [(ICE_REFERENCE, "-- / 2"), ("Iron", "1.00 / 1")],
        [("lighter", "1.50 / 2"), ("Wood", "0.00 / 1")],
        [(ICE_REFERENCE, "0.00 / 2"), ("", "-- / 1")],
    )
    batch = read_batch(path, write_key())
    assert [answer.teacher_mark for answer in batch.answers] == [None, 1.5, None]
    assert get_totals(batch) == {"s0": 3, "s1": 1.5, "s2": 2}


def test_an_unmarked_question_outside_the_key_gives_a_subtotal():
    batch = read_batch(write_google_quiz([ICE, "Why?"], [(ICE_REFERENCE, "-- / 2"), ("so", "-- / 1")]), write_key())
    assert (get_totals(batch), "only subtotals can be given" in get_notes(batch)) == ({"s0": 2}, True)


def test_microsoft_forms_points_are_added():
    header = [
        "ID",
        "Start time",
        "Completion time",
        "Email",
        "Name",
        "Class",
        "Points - Class",
        "Metal?",
        "Points - Metal?",
        ICE,
    ]
    rows = [
        [1, "", "", "a@example.org", "A", "7B", "", "Iron", 1, ICE_REFERENCE],
        [2, "", "", "b@example.org", "B", "7B", "", "Wood", 0, "x"],
    ]
    batch = read_batch(write_csv("form.csv", [header, *rows]), write_key())
    assert (get_totals(batch), "subtotal" in get_notes(batch)) == ({"a": 3, "b": 0}, False)
