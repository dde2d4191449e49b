"""A student is the same person in every import, and nobody inherits another's answers or marks."""

import pytest
from factories import KEY, ROOT
from hypothesis import given
from hypothesis import strategies as st
from import_helpers import (
    count_changes,
    import_file,
    import_rows,
    load_answers,
    load_decisions,
    plan_rows,
    save_mark,
    undo_last_import,
)

from gapdb.domain.corpus import Student
from gapdb.domain.errors import ConfirmationRequiredError
from gapdb.services.ingestion.student_matching import match_students

CASES = ROOT / "tests" / "data" / "imports"
GAS = "Which gas do plants take in?"
KEY_ROWS = [["Q1", GAS, "Carbon dioxide", 2]]
HEADER = ["Student", "Name", GAS]
WORDS = ["Carbon dioxide", "Carbon dioxide", "Oxygen", "Oxygen", "Carbon dioxide"]
LONG_TEXTS = [
    "They take in carbon dioxide through the leaves",
    "I think that it is mostly oxygen, like us",
    "Nitrogen, because most of the air is that",
]


def build_class(names, texts=WORDS):
    return [HEADER, *([number, name, text] for number, (name, text) in enumerate(zip(names, texts, strict=False), 1))]


CLASS_A, CLASS_B = build_class(["Ann", "Ben", "Cat", "Dan", "Eve"]), build_class(["Zoe", "Yan", "Xia", "Wes", "Val"])


def test_another_class_with_the_same_ids_and_file_name_is_stored_apart(database):
    import_rows(database, CLASS_A, KEY_ROWS)
    save_mark(database, "1/Q1", 0, "Ann, you copied this")
    assert [import_rows(database, rows, KEY_ROWS).dataset for rows in (CLASS_B, CLASS_A, CLASS_B)] == [
        "quiz-2",
        "quiz",
        "quiz-2",
    ]
    assert (load_answers(database)["1/Q1"].student.name, load_decisions(database, "quiz-2")) == ("Ann", {})


def test_another_class_under_a_stored_name_is_confirmed_and_inherits_nothing(database):
    import_rows(database, CLASS_A, KEY_ROWS)
    save_mark(database, "1/Q1", 0, "Ann, you copied this")
    with pytest.raises(ConfirmationRequiredError, match="Adds 5 students with the id of another student"):
        import_rows(database, CLASS_B, name="quiz")
    import_rows(database, CLASS_B, name="quiz", confirmed=True)
    assert import_rows(database, CLASS_B[:3], name="quiz").changes == ()
    answers = load_answers(database)
    assert (answers["1/Q1"].student.name, answers["1 (2)/Q1"].student.name) == ("Ann", "Zoe")
    assert list(load_decisions(database)) == ["1/Q1"]


def test_a_student_of_an_undone_import_passes_no_mark_on(database):
    import_rows(database, CLASS_A, KEY_ROWS)
    import_rows(database, [HEADER, [6, "Fay", "Oxygen"]], name="quiz")
    save_mark(database, "6/Q1", 1, "For Fay")
    undo_last_import(database)
    import_rows(database, [HEADER, [6, "Gus", "Oxygen"]], name="quiz")
    assert load_decisions(database) == {}


def test_a_class_with_bare_ids_and_short_answers_asks_before_it_replaces_answers(database):
    import_rows(database, [["Student", GAS], *enumerate(WORDS, 1)], KEY_ROWS)
    with pytest.raises(ConfirmationRequiredError, match="2 students who may be someone else"):
        import_rows(database, [["Student", GAS], *enumerate([*WORDS[:3], "Carbon dioxide", "Oxygen"], 1)], KEY_ROWS)


@pytest.mark.parametrize("students", [("t1", "t2", "t3"), ("s1", "s2", "s3")])
def test_other_long_answers_under_the_same_file_name_are_another_quiz(database, students):
    import_rows(database, [["Student", GAS], *zip(("s1", "s2", "s3"), LONG_TEXTS, strict=True)], KEY_ROWS)
    rows = [["Student", GAS], *zip(students, ("Helium", "Steam", "Air"), strict=True)]
    assert import_rows(database, rows, KEY_ROWS).dataset == "quiz-2"


@pytest.mark.parametrize(
    "file_names",
    [("a-text.csv", "a-idnumber.csv", "a-ids.csv"), ("a-ids.csv", "a-idnumber.csv", "a-text.csv")],
    ids=["ids appear", "ids disappear"],
)
def test_students_do_not_double_when_moodle_changes_the_identifiers_it_shows(database, file_names):
    import_file(database, CASES / file_names[0], CASES / "a-key.csv", name="quiz")
    answer_ids = list(load_answers(database))
    save_mark(database, answer_ids[0], 1)
    for file_name in file_names[1:]:
        plan = import_file(database, CASES / file_name, name="quiz")
        assert count_changes(plan).keys() <= {"identifiers_added"}
    answers = load_answers(database)
    assert (list(answers), load_decisions(database)) == (answer_ids, {answer_ids[0]: (1, "")})
    identifiers = {answer.student.username: answer.student.id_number for answer in answers.values()}
    assert identifiers == {
        "ana": "000101",
        "sam1": "000102",
        "sam2": "000103",
        "zoe": "000104",
        "omar": None,
        "pat": "000106",
    }


def test_ids_whose_zeros_a_spreadsheet_dropped_are_the_same_students(database):
    import_rows(database, [HEADER, ["007", "Ann", "Oxygen"]], KEY_ROWS)
    assert import_rows(database, [HEADER, ["7", "Ann", "Oxygen"]]).changes == ()
    assert load_answers(database)["007/Q1"].student.id_number == "007"


@pytest.mark.parametrize(
    ("header", "stored", "corrected", "answer_id"),
    [
        (["Student", "Name"], ["1", "Jon Smith"], ["1", "John Smith"], "1/Q1"),
        (["Student", "Email"], ["1243", "j@example.org"], ["1234", "j@example.org"], "1234/Q1"),
        (["Name", "Section"], ["Jon", "A"], ["John", "A"], "John/Q1"),
    ],
)
def test_a_corrected_name_or_id_is_confirmed_and_keeps_the_mark(database, header, stored, corrected, answer_id):
    def build_rows(first):
        return [[*header, GAS], [*first, LONG_TEXTS[0]], ["Other", "o@example.org", LONG_TEXTS[1]]]

    import_rows(database, build_rows(stored), KEY_ROWS)
    save_mark(database, f"{stored[0]}/Q1", 2)
    answers = load_answers(database)
    with pytest.raises(ConfirmationRequiredError, match="Changes the name or id of 1 student"):
        import_rows(database, build_rows(corrected))
    import_rows(database, build_rows(corrected), confirmed=True)
    assert (len(load_answers(database)), load_decisions(database)) == (2, {answer_id: (2, "")})
    undo_last_import(database)
    assert load_answers(database) == answers


def test_two_students_of_one_name_keep_their_marks_when_the_rows_are_sorted(database):
    rows = [["Sam Lee", "Oxygen"], ["Sam Lee", "Carbon dioxide"]]
    import_rows(database, [["Name", GAS], *rows], KEY_ROWS)
    save_mark(database, "Sam Lee/Q1", 0)
    assert import_rows(database, [["Name", GAS], *reversed(rows)]).changes == ()
    assert (load_answers(database)["Sam Lee/Q1"].text, load_decisions(database)) == ("Oxygen", {"Sam Lee/Q1": (0, "")})


def test_a_late_file_with_a_stored_name_and_no_id_asks_before_it_replaces_answers(database):
    import_rows(database, [["Name", GAS], ["Sam Lee", "Oxygen"], ["Ann", "Air"]], KEY_ROWS)
    plan = plan_rows(database, [["Name", GAS], ["Sam Lee", "Helium"]], name="quiz")
    assert count_changes(plan) == {"identity_uncertain": 1, "answers_changed": 1}


def test_a_late_anonymous_response_is_added_once(database):
    import_file(database, CASES / "anonymous.csv", KEY, name="quiz")
    stored = load_answers(database)
    for file_name in ("anonymous-late.csv", "anonymous.csv", "anonymous-late.csv"):
        import_file(database, CASES / file_name, KEY, name="quiz")
    answers = load_answers(database)
    assert (len(stored), len(answers), answers["row 8/Q1"].text) == (18, 21, "LATE sorted list")
    assert answers.items() >= stored.items()


def test_an_anonymous_response_equal_to_a_stored_one_is_another_student(database):
    import_rows(database, [["Timestamp", GAS], ["2026/03/02 9:11:20", "Oxygen"]], KEY_ROWS)
    import_rows(database, [["Timestamp", GAS], ["2026/03/05 8:00:00", "Oxygen"]], name="quiz")
    assert list(load_answers(database)) == ["row 2/Q1", "row 3/Q1"]


def test_anonymous_students_keep_their_marks_when_rows_move_or_a_column_identifies_them(database):
    rows = [[f"2026/03/02 9:1{index}:00", f"c{index}", text] for index, text in enumerate(LONG_TEXTS)]
    header = ["Timestamp", "Locker", GAS]
    import_rows(database, [header, *rows], KEY_ROWS)
    save_mark(database, "row 2/Q1", 2)
    assert import_rows(database, [header, *reversed(rows)]).changes == ()
    plan = import_rows(database, [header, *rows], confirmed=True, columns={"student": "Locker"})
    assert (count_changes(plan), load_decisions(database)) == ({"identity_changed": 3}, {"c0/Q1": (2, "")})


@given(st.data(), st.lists(st.sampled_from(["Ann", "Ben", "Sam Lee"]), min_size=1, max_size=8))
def test_any_subset_in_any_order_matches_by_address_whatever_the_keys_and_names(data, names):
    stored = [Student(f"p{index}@example.org", name, f"p{index}@example.org") for index, name in enumerate(names)]
    indexes = data.draw(st.lists(st.integers(0, len(names) - 1), unique=True))
    students = [Student(str(index), names[index], stored[index].email, id_number=str(index)) for index in indexes]
    texts, stored_texts = ({student.key: {"Q1": "yes"} for student in side} for side in (students, stored))
    matches = match_students(students, texts, stored, stored_texts)
    assert matches.stored_students == {str(index): stored[index] for index in indexes}


def test_many_anonymous_responses_of_one_minute_are_not_doubled(database):
    rows = [["2026/03/02 9:11", WORDS[index % 5]] for index in range(15)]
    import_rows(database, [["Timestamp", GAS], *rows], KEY_ROWS)
    plan = import_rows(database, [["Timestamp", GAS], ["2026/03/02 9:11", "Helium"], *rows])
    assert count_changes(plan) == {"students_added": 1, "answers_added": 1}


def test_names_in_the_student_column_match_when_ids_are_added(database):
    import_rows(database, [["Student", GAS], ["Ann", "Oxygen"], ["Sam Lee", "Air"]], KEY_ROWS)
    save_mark(database, "Sam Lee/Q1", 1)
    import_rows(database, [HEADER, [1, "Ann", "Oxygen"], [2, "Sam Lee", "Air"]], confirmed=True)
    assert [answer.student.id_number for answer in load_answers(database).values()] == ["1", "2"]
    assert load_decisions(database) == {"Sam Lee/Q1": (1, "")}
