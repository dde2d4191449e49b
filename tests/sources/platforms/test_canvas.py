"""Canvas Classic Quizzes and New Quizzes."""

import pytest
from factories import EXPORTS, KEY, read_csv, write_csv
from quiz_files import FAULTS, ICE, ICE_REFERENCE, get_notes, get_texts, get_totals, read_batch, write_key

from gapdb.domain.errors import InputError

RUST = "Why does iron rust?"


def write_classic_report(*rows):
    """Each row has a name, the answer and points of two questions of 2 points, and the score."""
    header = ["name", "id", "section", f"501: {ICE}", "2.0", f"502: {RUST}", "2.0", "n correct", "n incorrect", "score"]
    return write_csv("canvas.csv", [header, *([name, name, "A", *cells, 0, 0, score] for name, *cells, score in rows)])


def write_new_quizzes_report(*rows):
    """Each row has a name, an item id, an essay with its points, and a choice with its points, of 3 in all."""
    header = [
        "Name",
        "ID",
        "SISID",
        "SectionIDs",
        "SectionNames",
        "SectionSISIDs",
        "Submitted",
        "ElapsedTime",
        "Attempt",
    ]
    header += [cell for text in (ICE, "Metal?") for cell in ("ItemID", "ItemType", text, "EarnedPoints", "Status")]
    header += ["NumberOfCorrect", "NumberOfIncorrect", "NoResponse", "PointsPossible", "OverallScore"]
    body = []
    for name, item_id, essay, essay_points, choice, choice_points in rows:
        items = [item_id, "essay", essay, essay_points, "", 12, "choice", choice, choice_points, ""]
        body.append([name, name, "", 7, "A", "", "2026-03-02", 60, 1, *items, 1, 0, 0, 3, essay_points + choice_points])
    return write_csv("canvas.csv", [header, *body])


def test_the_multiple_choice_points_are_added():
    totals = get_totals(read_batch(EXPORTS / "canvas_student_analysis.csv", KEY), lambda answers: [1] * len(answers))
    assert totals == {"000101": 5, "000102": 5, "000103": 3, "000104": 5, "000105": 3, "000106": 5}


def test_a_question_that_was_not_drawn_has_no_answer():
    path = write_classic_report(["1", ICE_REFERENCE, 0.0, "", "", 0], ["2", "", "", "", 0.0, 0])
    batch = read_batch(path, write_key(("Q1", ICE, ICE_REFERENCE, 2), ("Q2", RUST, "Oxygen.", 2)))
    assert get_texts(batch) == {("1", "Q1"): ICE_REFERENCE, ("2", "Q2"): ""}
    assert get_totals(batch) == {"1": 2, "2": 0}


def test_given_marks_and_fudge_points_are_kept_on_the_platforms_scale():
    path = write_classic_report(["1", "lighter", 1.5, "air", 2.0, 3.5], ["2", ICE_REFERENCE, 0.0, "age", 0.0, 0.5])
    batch = read_batch(path, write_key(("Q1", ICE, ICE_REFERENCE, 10)))
    assert [answer.teacher_mark for answer in batch.answers] == [7.5, None]
    assert get_totals(batch) == {"1": 3.5, "2": 2.5}


def test_an_unmarked_essay_outside_the_key_is_not_zero():
    path = write_classic_report(["1", "x", 0.0, "It reacts with oxygen and water.", 0.0, 0])
    assert "only subtotals can be given" in get_notes(read_batch(path, write_key()))


def test_an_uploaded_file_has_no_mark():
    assert get_totals(read_batch(write_classic_report(["1", "ice.pdf", 0.0, "air", 2.0, 2]), write_key())) == {
        "1": None
    }


def test_an_anonymous_survey_has_numbered_students():
    batch = read_batch(FAULTS / "canvas-anonymous.csv", write_key())
    assert (batch.layout, get_totals(batch)) == ("canvas", {"row 2": 2, "row 3": 0})


def test_new_quizzes_are_read_with_their_marks():
    path = write_new_quizzes_report(
        ["1", 11, f"<p>{ICE_REFERENCE}</p>", 0, "Iron", 1], ["2", 11, "<p>light</p>", 1.5, "Wood", 0]
    )
    batch = read_batch(path, write_key())
    assert (get_totals(batch), [answer.student.platform_id for answer in batch.answers]) == (
        {"1": 3, "2": 1.5},
        ["1", "2"],
    )
    assert "not read" not in get_notes(batch)
    assert "with the others exceeds 3" in get_notes(read_batch(path, write_key(("Q1", ICE, ICE_REFERENCE, 10))))


def test_a_new_quizzes_column_with_several_items_is_refused():
    with pytest.raises(InputError, match="belong to 2 different items"):
        read_batch(write_new_quizzes_report(["1", 11, "a", 0, "Iron", 1], ["2", 13, "b", 0, "Wood", 0]), write_key())


@pytest.mark.parametrize(
    ("column", "cell", "message"), [(4, "n/a", "expected the question's points"), (5, RUST, "the question's id")]
)
def test_an_edited_header_is_refused(column, cell, message):
    rows = read_csv(write_classic_report(["1", "a", 0.0, "b", 2.0, 2]))
    rows[0][column] = cell
    with pytest.raises(InputError, match=message):
        read_batch(write_csv("canvas.csv", rows), write_key())
