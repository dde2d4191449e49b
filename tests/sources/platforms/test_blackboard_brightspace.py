"""The platforms that can write one attempt over several rows."""

from factories import read_csv, write_csv
from quiz_files import FAULTS, ICE, ICE_REFERENCE, get_notes, get_texts, get_totals, read_batch, write_key


def test_blackboard_by_question_is_grouped_into_attempts():
    header = ["Username", "Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score"]
    rows = [
        ["ana", "Question ID 1", ICE, f"<p>{ICE_REFERENCE}</p>", 2, "", ""],
        ["ben", "Question ID 1", "Metal?", "Wood", 1, 0, ""],
        ["ana", "Question ID 2", "Metal?", "Iron", 1, 1, ""],
        ["ben", "Question ID 2", ICE, ICE_REFERENCE, 2, "", 0],
        ["ana", "Question ID 1", ICE, "<Unanswered>", 2, "", ""],
        ["ana", "Question ID 2", "Metal?", "Iron", 1, 1, ""],
    ]
    batch = read_batch(write_csv("results.csv", [header, *rows]), write_key())
    assert get_totals(batch) == {"ana": 3, "ben": 0}
    assert [answer.teacher_mark for answer in batch.answers] == [None, 0]


def test_brightspace_counts_a_choice_question_once():
    batch = read_batch(FAULTS / "brightspace.csv", write_key())
    assert get_totals(batch) == {"1001": 3, "1002": 0}
    assert (batch.answers[0].student.username, batch.answers[0].student.name) == ("amoss", "Ada Moss")
    assert "not read" not in get_notes(batch)


def test_brightspace_has_typed_answers_in_answer_match_and_numbers_its_attempts():
    header, *rows = read_csv(FAULTS / "brightspace.csv")
    identity = rows[0][:4]
    attempts = [
        [*identity, number, "2026-03-02 09:00", end, "", 1, "SA", "", "Which organ?", "False", 1, "heart", text, 0, 1]
        for number, end, text in [(2, "2026-03-02 09:10", "the heart"), (1, "2026-03-02 09:10", "lung"), (3, "", "x")]
    ]
    batch = read_batch(
        write_csv("q.csv", [header, *attempts]), write_key(("Q1", "Which organ?", "heart", 1)), attempt="last"
    )
    assert get_texts(batch) == {("1001", "Q1"): "the heart"}
