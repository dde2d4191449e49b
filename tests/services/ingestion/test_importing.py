"""Imports keep answers, keys and marks, and ask before they remove or override any."""

import pickle
from dataclasses import replace

import pytest
from factories import EXPORTS, KEY, ROOT, write_csv
from import_helpers import (
    KEY_HEADER,
    count_changes,
    edit_key,
    import_file,
    import_rows,
    load_answers,
    load_decisions,
    load_version,
    plan_rows,
    save_mark,
)

from gapdb.domain.errors import ConfirmationRequiredError, ConflictError, InputError
from gapdb.domain.keys import GivenPoint
from gapdb.domain.totals import compute_totals
from gapdb.services.ingestion.importing import commit_import, ingest_source
from gapdb.services.ingestion.reading import MissingKeyError, ReadOptions, read_source
from gapdb.services.review.final_marks import load_final_marks
from gapdb.store.corpus_reader import load_batch

CASES = ROOT / "tests" / "data" / "imports"
Q1 = ["Q1", "Why is the bulb off?", "There is a gap in the circuit.", 10]
Q2 = ["Q2", "Which gas do plants take in?", "Carbon dioxide", 2]
HEADER = ["student", Q1[1], Q2[1]]
ROWS = [
    HEADER,
    ["s1", "The wire is broken somewhere", "no idea"],
    ["s2", "There is a gap in the circuit", "Carbon dioxide"],
    ["s3", "The battery has gone flat", "air"],
]
LATE_ROW = ["s4", "A gap in the circuit", "CO2"]
POINTS = (GivenPoint("a gap", 2.0), GivenPoint("no current", 1.0))


@pytest.fixture
def quiz(database):
    """`database` with the quiz "quiz", in which the teacher has marked s1/Q1 and s1/Q2."""
    import_rows(database, ROWS, [Q1, Q2])
    save_mark(database, "s1/Q1", 5, "Say where.")
    save_mark(database, "s1/Q2", 1)
    return database


DECISIONS = {"s1/Q1": (5, "Say where."), "s1/Q2": (1, "")}


def load_stored_batch(database, name="quiz"):
    with database.begin_read() as connection:
        return load_batch(connection, load_version(database, name))


def test_a_plan_lists_the_additions_and_stores_nothing(quiz):
    version = load_version(quiz)
    plan = pickle.loads(pickle.dumps(plan_rows(quiz, [*ROWS, LATE_ROW], [Q1, Q2])))
    assert (plan.dataset, plan.needs_confirmation) == ("quiz", False)
    assert count_changes(plan) == {"students_added": 1, "answers_added": 2}
    assert load_version(quiz) == version
    commit_import(quiz, plan)
    assert (len(load_answers(quiz)), load_decisions(quiz)) == (8, DECISIONS)


def test_the_same_file_again_changes_nothing(quiz):
    version = load_version(quiz)
    plan = import_rows(quiz, ROWS, [Q1, Q2])
    assert (plan.changes, len(plan.answer_names), load_version(quiz)) == ((), 6, version)


def test_committing_a_new_quiz_twice_stores_it_once(database):
    plan = plan_rows(database, ROWS, [Q1, Q2])
    assert commit_import(database, plan) == commit_import(database, plan)


@pytest.mark.parametrize("key_rows", [[Q1, Q2], None, [[*Q1[:2], "", ""], Q2]], ids=["same key", "no key", "blank row"])
def test_key_edits_outlive_a_newer_export(quiz, key_rows):
    edit_key(quiz, "Q1", points=POINTS)
    edit_key(quiz, "Q2", max_points=4.0)
    for late_row in (LATE_ROW, ["s5", "It is unplugged", "oxygen"]):
        import_rows(quiz, [*ROWS, late_row], key_rows)
        answers = load_answers(quiz)
        assert answers[f"{late_row[0]}/Q1"].key.points == answers["s1/Q1"].key.points == POINTS
        assert answers[f"{late_row[0]}/Q2"].key.max_points == 4
    assert load_decisions(quiz)["s1/Q1"] == DECISIONS["s1/Q1"]


def test_a_changed_key_file_applies_at_once_but_asks_before_it_replaces_an_edit(quiz):
    plan = import_rows(quiz, ROWS, [Q1, [*Q2[:2], "CO2", 2]])
    assert count_changes(plan) == {"keys_changed": 1}
    edit_key(quiz, "Q2", points=POINTS)
    with pytest.raises(ConfirmationRequiredError, match="Replaces your edits to the key of 1 question"):
        import_rows(quiz, ROWS, [Q1, Q2])
    assert load_answers(quiz)["s1/Q2"].key.points == POINTS
    import_rows(quiz, ROWS, [Q1, Q2], confirmed=True)
    assert load_answers(quiz)["s1/Q2"].key.points == ()


def test_a_key_edit_between_plan_and_commit_is_kept(quiz):
    plan = plan_rows(quiz, [*ROWS, LATE_ROW])
    edit_key(quiz, "Q1", points=POINTS)
    commit_import(quiz, plan)
    assert load_answers(quiz)["s4/Q1"].key.points == POINTS


def test_a_confirmation_does_not_cover_a_mark_given_after_the_plan(quiz):
    plan = plan_rows(quiz, ROWS[:3], [Q1, Q2], replace=True)
    save_mark(quiz, "s3/Q1", 2)
    with pytest.raises(ConflictError, match="has changed since the plan was made"):
        commit_import(quiz, plan, confirmed=True)
    assert len(load_answers(quiz)) == 6


def test_a_late_file_with_one_question_keeps_the_other_and_gives_no_total(quiz):
    plan = import_rows(
        quiz, [["student", "question_id", "answer"], ["s4", "Q1", "A gap"]], [Q1], "late.csv", name="quiz"
    )
    assert count_changes(plan) == {"students_added": 1, "answers_added": 1, "answers_unknown": 1}
    answers = load_answers(quiz)
    assert (answers["s2/Q2"].text, load_decisions(quiz)) == ("Carbon dioxide", DECISIONS)
    assert answers["s4/Q2"].unknown_reason == "the student's file did not have this question"
    save_mark(quiz, "s4/Q1", 10)
    totals = {
        total.student.key: total.points
        for total in compute_totals(load_final_marks(quiz, load_version(quiz).dataset_id))
    }
    assert (totals["s1"], totals["s4"]) == (6, None)
    import_rows(quiz, [HEADER, ["s4", "A gap", "CO2"]], file_name="late.csv", name="quiz")
    assert load_answers(quiz)["s4/Q2"].unknown_reason is None


def test_a_late_key_without_ids_does_not_take_another_questions_id(quiz):
    import_rows(quiz, [[HEADER[0], Q2[1]], ["s4", "CO2"]], [["", *Q2[1:]]], "late.csv", name="quiz")
    assert (load_answers(quiz)["s4/Q2"].text, load_decisions(quiz)) == ("CO2", DECISIONS)


def test_marks_follow_questions_that_swap_their_ids(quiz):
    plan = import_rows(quiz, ROWS, [["Q2", *Q1[1:]], ["Q1", *Q2[1:]]])
    assert count_changes(plan) == {"questions_renamed": 2}
    assert load_decisions(quiz) == {"s1/Q2": (5, "Say where."), "s1/Q1": (1, "")}


def test_a_question_that_is_removed_and_restored_keeps_its_own_marks(quiz):
    only_second = [["Q1", *Q2[1:]]]
    with pytest.raises(ConfirmationRequiredError, match=r"Removes 1 question\..*your mark or comment from 1 answer"):
        import_rows(quiz, ROWS, only_second, replace=True)
    import_rows(quiz, ROWS, only_second, replace=True, confirmed=True)
    assert load_decisions(quiz) == {"s1/Q1": (1, "")}
    import_rows(quiz, ROWS, [Q1, Q2])
    assert load_decisions(quiz) == DECISIONS


def test_a_rewritten_key_for_the_same_answers_is_the_same_question(quiz):
    rows = [["student", "Q1", "Q2"], *ROWS[1:]]
    plan = import_rows(quiz, rows, [["Q1", "Explain the dark lamp.", "No current flows.", 10], Q2])
    assert (count_changes(plan), load_decisions(quiz)) == ({"keys_changed": 1}, DECISIONS)


def test_another_question_under_a_stored_id_is_added_beside_it(quiz):
    other = ["Q2", "Why did Rome fall?", "Invasions and inflation.", 2]
    rows = [["student", Q1[1], other[1]], ["s4", "A gap", "Lead pipes"]]
    plan = import_rows(quiz, rows, [Q1, other], "late.csv", name="quiz", confirmed=True)
    assert count_changes(plan)["question_id_shared"] == 1
    answers = load_answers(quiz)
    assert (answers["s1/Q2"].key.question, answers["s4/Q2 (2)"].key.question) == (Q2[1], other[1])


@pytest.mark.parametrize("has_key", [True, False])
def test_another_quiz_under_a_stored_name_is_refused(quiz, has_key):
    key = write_csv("rome.csv", [KEY_HEADER, ["Q1", "Why did Rome fall?", "Invasions and inflation.", 2]])
    with pytest.raises(InputError, match=r'no question of other-quiz\.csv is a question of the stored quiz "quiz"'):
        import_file(quiz, CASES / "other-quiz.csv", key if has_key else None, confirmed=True, name="quiz")
    assert load_decisions(quiz) == DECISIONS


def test_other_answers_of_the_same_students_under_a_stored_name_need_confirmation(quiz):
    rows = [["student", "Q1", "Q2"], ["s1", "Invasions", "In 476"], ["s2", "Lead pipes", "In 410"]]
    with pytest.raises(ConfirmationRequiredError, match="Replaces most answers of 2 students"):
        import_rows(quiz, rows, name="quiz")


def test_a_reworded_question_keeps_the_late_students_answer(database):
    import_file(database, EXPORTS / "moodle_responses.csv", KEY, name="quiz")
    plan = import_file(database, CASES / "moodle-reworded-question.csv", name="quiz")
    assert count_changes(plan) == {"students_added": 1, "answers_added": 3}


def test_blanking_an_answer_needs_confirmation_and_the_message_names_no_student(quiz):
    rows = [HEADER, ["s1", ROWS[1][1], ""], *ROWS[2:]]
    assert plan_rows(quiz, rows).changes[0].details == ('s1, Q2: "no idea" becomes ""',)
    with pytest.raises(ConfirmationRequiredError) as raised:
        import_rows(quiz, rows)
    assert str(raised.value) == '"quiz" was not changed, because this needs confirmation: Blanks 1 stored answer.'


def test_a_changed_maximum_or_answer_lists_the_marks_to_check(quiz):
    plan = import_rows(quiz, [HEADER, ["s1", ROWS[1][1], "CO2"], *ROWS[2:]], [[*Q1[:3], 2], Q2])
    assert count_changes(plan) == {"answers_changed": 1, "keys_changed": 1, "marks_outdated": 2}
    assert load_decisions(quiz) == {"s1/Q1": (None, "Say where.")}


def test_a_files_mark_asks_before_it_replaces_the_teachers(database):
    def build_rows(mark):
        return [["student", "question_id", "answer", "teacher_mark"], ["s1", "Q1", "A gap", mark]]

    import_rows(database, build_rows(4), [Q1])
    assert count_changes(import_rows(database, build_rows(5), [Q1])) == {"marks_added": 1}
    save_mark(database, "s1/Q1", 9, "Good.")
    import_rows(database, [*build_rows(5), ["s2", "Q1", "Late", ""]], [Q1])
    assert load_decisions(database) == {"s1/Q1": (9, "Good.")}
    with pytest.raises(ConfirmationRequiredError, match="Replaces your mark for 1 answer"):
        import_rows(database, build_rows(6), [Q1])
    import_rows(database, build_rows(6), [Q1], confirmed=True)
    assert load_decisions(database) == {"s1/Q1": (6, "Good.")}


def test_a_files_mark_asks_before_it_replaces_the_mark_of_a_student_who_returns(quiz):
    import_rows(quiz, [HEADER, *ROWS[2:]], replace=True, confirmed=True)
    rows = [["student", "question_id", "answer", "teacher_mark"], ["s1", "Q1", ROWS[1][1], 2]]
    with pytest.raises(ConfirmationRequiredError, match="Replaces your mark for 1 answer"):
        import_rows(quiz, rows, name="quiz")


def test_a_skipped_row_stays_listed_until_it_is_corrected(database):
    header = ["student", "question_id", "answer", "teacher_mark"]
    rows = [header, ["s1", "Q1", "A gap", "many"], ["s1", "Q2", "air", ""], ["s2", "Q1", "Flat", ""]]
    import_rows(database, rows, [Q1, Q2])
    import_rows(database, [header, ["s3", "Q1", "Late", ""]], name="quiz")
    assert [(rejection.student, rejection.failed) for rejection in load_stored_batch(database).rejections] == [
        ("s1", True)
    ]
    import_rows(database, [header, ["s1", "Q1", "A gap", "3"]], name="quiz")
    assert load_stored_batch(database).rejections == []


def test_the_grades_reports_marks_outlive_a_key_edit_and_an_export_without_it(database):
    import_file(database, CASES / "b-text.csv", CASES / "b-essay-key.csv", grades=CASES / "b-grades.csv", name="quiz")
    grades = load_stored_batch(database).platform_grades
    assert grades["ana.silva@example.org"].platform_points == pytest.approx(3.85, abs=0.01)
    edit_key(database, next(iter(load_answers(database).values())).question.name, points=POINTS)
    import_file(database, CASES / "b-text.csv", name="quiz")
    assert load_stored_batch(database).platform_grades == grades


def test_a_file_with_only_a_late_student_is_announced_as_a_new_quiz(quiz):
    plan = plan_rows(quiz, [HEADER, LATE_ROW], [Q1, Q2])
    assert (plan.dataset, plan.is_new, plan.similar_quizzes) == ("quiz-2", True, ("quiz",))
    assert '"quiz" holds other answers, so these are a new quiz, "quiz-2"' in plan.notes
    with pytest.raises(MissingKeyError) as raised:
        plan_rows(quiz, [HEADER, LATE_ROW], file_name="late.csv")
    assert raised.value.similar_quizzes == ["quiz"]


def test_another_class_can_borrow_a_stored_key_with_its_edits(quiz):
    edit_key(quiz, "Q1", points=POINTS)
    import_rows(quiz, [HEADER, LATE_ROW], file_name="7B.csv", key_from="quiz")
    assert load_answers(quiz, "7B")["s4/Q1"].key.points == POINTS
    assert len(load_answers(quiz)) == 6


def read_mirrored_source(rows):
    return read_source(write_csv("quiz.csv", rows), ReadOptions(write_csv("key.csv", [KEY_HEADER, Q1, Q2])))


def test_a_mirrored_source_loses_rows_unattended_until_a_teacher_works_on_it(database):
    ingest_source(database, read_mirrored_source([*ROWS, LATE_ROW]))
    ingest_source(database, read_mirrored_source(ROWS))
    assert len(load_answers(database)) == 6
    edit_key(database, "Q1", points=POINTS)
    with pytest.raises(ConfirmationRequiredError, match="Removes 1 student") as raised:
        ingest_source(database, source := read_mirrored_source(ROWS[:3]))
    assert raised.value.operation == "grade"
    ingest_source(database, replace(source, confirmed=True))
    assert [answer.key.points for answer in load_answers(database).values()] == [POINTS, (), POINTS, ()]
