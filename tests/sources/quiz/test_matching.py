"""Matching a key's questions with an export's."""

import pytest
from factories import EXPORTS, KEY, read_csv, write_csv
from quiz_files import (
    FAULTS,
    ICE,
    ICE_REFERENCE,
    MOODLE,
    get_notes,
    get_texts,
    get_totals,
    read_batch,
    write_key,
    write_moodle_export,
)

from gapdb.domain.errors import InputError
from gapdb.domain.keys import Key, Reference
from gapdb.sources.quiz.export import read_export
from gapdb.sources.quiz.key_template import build_template_rows
from gapdb.sources.quiz.wording import Edit, classify_edit
from gapdb.sources.tables import read_sheets

RUST = "Why does iron rust?"


@pytest.mark.parametrize(
    ("key_text", "export_text"),
    [
        ("What is the area in m²?", "What is the area in m2?"),
        ("Where does CO₂ go?", "Where does CO2 go?"),
        ("Why is warmth needed?", "WHY is _warmth_ needed"),
        ("Which is a metal?", "Which is a metal?\n: Wood; Iron"),
        ("Which is a metal?: Iron; Wood", "Which is a metal?\n: Wood; Iron"),
        ("Explain “resistance”.", 'Explain "resistance".'),
    ],
)
def test_formatting_does_not_prevent_a_match(key_text, export_text):
    path = write_moodle_export(2, ("ana", None, (RUST, "air"), (export_text, "text")))
    assert get_texts(read_batch(path, write_key(("A", key_text, "r", 1)))) == {("ana@example.org", "A"): "text"}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("What does binary search need?", "What does a binary search need", Edit.TRIVIAL),
        ("Why does ice flaot?", "Why does ice float?", Edit.TYPO),
        ("Why does ice flaot?", "Why does ice float on water?", Edit.CORRECTION),
        ("What is an alkane?", "What is an alkene?", Edit.REWORDING),
        ("What is the capital of France?", "What is the capital of Spain?", Edit.REWORDING),
        ("What is 3 minus 8?", "What is 3 minus 9?", Edit.UNRELATED),
        ("Which is a metal?", "Which is not a metal?", Edit.UNRELATED),
        ("Is a < b?", "Is a > b?", Edit.UNRELATED),
        ("Why does the Moon shine?", "What causes the tides?", Edit.UNRELATED),
    ],
)
def test_edits_are_classified(first, second, expected):
    assert classify_edit(first, second) == classify_edit(second, first) == expected


def test_a_late_student_with_a_reworded_question_is_marked():
    batch = read_batch(FAULTS / "moodle-reworded-question.csv", KEY)
    assert (len(batch.answers), get_texts(batch)["000108", "Q1"]) == (21, "LATE H")
    assert "question Q1 is taken to be" in get_notes(batch)


@pytest.mark.parametrize("other_question", ["Why does wood float?", "Why does dry ice float?"])
def test_a_similar_random_question_is_not_marked_against_the_key(other_question):
    questions = {"ana": ICE, "ben": other_question, "cy": ICE}
    attempts = [(name, None, (RUST, "air"), (question, ICE_REFERENCE)) for name, question in questions.items()]
    key = write_key(("Q1", RUST, "air", 2), ("Q2", ICE, ICE_REFERENCE, 2))
    batch = read_batch(write_moodle_export(4, *attempts), key)
    assert get_totals(batch) == {"ana": 4, "ben": None, "cy": 4}
    assert f'no marks are known for the questions that are not in the key ("{other_question}")' in get_notes(batch)


def test_a_rewording_that_divides_the_class_in_time_is_one_question():
    attempts = [(f"s{index}", None, (ICE if index < 6 else "Why can ice float?", ICE_REFERENCE)) for index in range(12)]
    assert set(get_totals(read_batch(write_moodle_export(2, *attempts), write_key())).values()) == {2}


def test_a_pool_question_that_nobody_drew_is_no_error():
    key = write_csv("key.csv", [*read_csv(MOODLE / "c-key.csv"), ["comets", "What is a comet?", "Ice.", 2]])
    assert 'question comets "What is a comet?" of the key was set for no student' in get_notes(
        read_batch(MOODLE / "c-text.csv", key)
    )


def test_a_position_cannot_name_a_random_question():
    with pytest.raises(InputError, match=r"Response 2 matches 3 questions.*drawn at random"):
        read_batch(MOODLE / "c-text.csv", write_key(("Response 2", "", "It reflects light.", 2)))


def test_a_position_does_not_outrank_a_different_text():
    with pytest.raises(InputError, match=r"Response 1 .* matches nothing"):
        read_batch(MOODLE / "d-text.csv", write_key(("Response 1", "Why did Rome fall?", "Goths.", 2)))


def test_a_position_names_a_question_when_the_key_has_no_text():
    batch = read_batch(MOODLE / "b-text.csv", write_key(("Response 2b", "", "It condenses.", 4)))
    assert {answer.key.question for answer in batch.answers} == {"Why do drops form on a cold glass?"}


def test_answers_to_another_question_of_the_key_reveal_a_random_draw():
    moon, night = "It reflects light from the Sun.", "The Earth rotates away from the Sun."
    rows = [["a", moon, night], ["b", night, moon], ["c", night, moon]]
    path = write_csv("q.csv", [["Username", "Response 1", "Response 2"], *rows])
    with pytest.raises(InputError, match=r'2 answers under "Response 1" answer another question.*"question text"'):
        read_batch(path, write_key(("Response 1", "", moon, 2), ("Response 2", "", night, 2)))


def test_numbers_are_not_matched_while_the_key_omits_a_question():
    rows = read_csv(EXPORTS / "moodle_responses.csv")
    columns = [column for column, name in enumerate(rows[0]) if not name.startswith("Question")]
    path = write_csv("m.csv", [[row[column] for column in columns] for row in rows])
    with pytest.raises(InputError, match=r"(?s)Q1.*matches nothing.*no question text.*Response 4"):
        read_batch(path, KEY)
    questions = ([f"Response {number}", *row[1:]] for number, row in zip((1, 3, 4), read_csv(KEY)[1:], strict=True))
    assert get_texts(read_batch(path, write_key(*questions)))["000103", "Response 3"] == "None"


def test_a_key_question_must_match_exactly_one_question():
    with pytest.raises(InputError, match=r"Q1 .* matches 2 questions"):
        read_batch(write_csv("s.csv", [["Student", ICE, ICE], ["s", "air", "sea"]]), write_key())
    with pytest.raises(InputError, match=r"key.csv, row 2: question Q1 .* matches nothing"):
        read_batch(EXPORTS / "google_forms_quiz.csv", "key.csv")


def test_a_key_does_not_match_a_narrower_question():
    with pytest.raises(InputError, match="matches nothing"):
        read_batch(
            write_csv("s.csv", [["Student", "What is molar mass?"], ["s", "x"]]),
            write_key(("A", "What is mass?", "r", 1)),
        )


def test_a_near_match_is_quoted_in_full():
    prefix = "A plant stands on a sunny windowsill for a week, and is watered every morning. "
    path = write_csv("s.csv", [["Student", f"{prefix}What does it make?"], ["s", "sugar"]])
    with pytest.raises(InputError, match=r"(?s)copy the text into the key.*What does it make\?"):
        read_batch(path, write_key(("A", f"{prefix}What does it need?", "Light.", 1)))


def test_stored_keys_fill_in_for_questions_that_the_key_file_lacks():
    stored_keys = {
        "rust": Key(RUST, (Reference("stored"),), 2),
        "ice": Key("Why does ice flaot?", (Reference("replaced"),), 2),
        "rome": Key("Why did Rome fall?", (Reference("Goths"),), 2),
    }
    path = write_moodle_export(6, ("ana", None, (RUST, "a"), ("Why does ice float on water?", "b"), ("Who?", "c")))
    batch = read_batch(path, stored_keys=stored_keys)
    assert [(answer.question.name, answer.key) for answer in batch.answers] == list(stored_keys.items())[:2]
    assert batch.unkeyed_questions == [("Q3", "Who?", "")]
    batch = read_batch(path, write_key(("ice", "Why does ice float on water?", "new", 2)), stored_keys=stored_keys)
    assert [answer.key.reference for answer in batch.answers] == ["stored", "new"]


def test_a_stored_key_does_not_match_another_question_by_id():
    path = write_csv(
        "q.csv", [["student", "question_id", "question", "answer"], ["s", "Q1", "Why did Rome fall?", "x"]]
    )
    assert read_batch(path, stored_keys={"Q1": Key(ICE, (Reference(ICE_REFERENCE),), 2)}).answers == []


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (MOODLE / "d-text.csv", [("Q1", RUST, "", ""), ("Q2", "Why does ice float on water?", "", "")]),
        (MOODLE / "d-default.csv", [("Response 1", "", "", ""), ("Response 2", "", "", "")]),
        (FAULTS / "forms-typed-identity.csv", [("Q1", ICE, "", "2")]),
    ],
)
def test_the_template_lists_each_question_once(path, expected):
    assert build_template_rows(read_export(read_sheets(path), {})) == expected


@pytest.mark.parametrize(("name", "question_count"), [("a-text.csv", 3), ("c-text.csv", 5), ("d-text.csv", 2)])
def test_a_question_bank_is_matched_by_text(name, question_count):
    batch = read_batch(MOODLE / name, MOODLE / "questions.xml")
    assert (len({answer.question.name for answer in batch.answers}), batch.unkeyed_questions) == (question_count, [])


def test_a_question_bank_needs_the_question_text():
    with pytest.raises(InputError, match=r'no question of the question bank.*"question text" ticked'):
        read_batch(MOODLE / "a-default.csv", MOODLE / "questions.xml")
