import pytest
from import_helpers import (
    count_changes,
    delete_student,
    edit_key,
    import_rows,
    load_answers,
    load_decisions,
    load_version,
    save_mark,
    undo_last_import,
)

from gapdb.domain.errors import ConfirmationRequiredError, ConflictError, NotFoundError
from gapdb.domain.keys import GivenPoint
from gapdb.services.datasets import list_datasets
from gapdb.services.ingestion.undo import commit_undo, list_imports, plan_undo
from gapdb.store.pruning import prune_dataset

Q1 = ["Q1", "Why is the bulb off?", "There is a gap in the circuit.", 10]
HEADER = ["student", "question_id", "answer", "teacher_mark"]
ROWS = [HEADER, ["s1", "Q1", "The wire is broken", ""], ["s2", "Q1", "It is flat", ""], ["s3", "Q1", "No idea", ""]]
LATE_ROWS = [HEADER, ["s4", "Q1", "A gap", ""]]
POINTS = (GivenPoint("a gap"),)


@pytest.fixture
def quiz(database):
    import_rows(database, ROWS, [Q1])
    save_mark(database, "s1/Q1", 5, "Say where.")
    return database


def test_undo_restores_answers_ids_keys_and_marks(quiz):
    edit_key(quiz, "Q1", points=POINTS)
    answers = load_answers(quiz)
    rows = [HEADER, ["s1", "bulb", "Other words", 1], ["s2", "bulb", "It is flat", 0], ["s4", "bulb", "A gap", ""]]
    import_rows(quiz, rows, [["bulb", Q1[1], "No current.", 2]], name="quiz", replace=True, confirmed=True)
    assert load_decisions(quiz) == {"s1/bulb": (1, "Say where."), "s2/bulb": (0, "")}
    undo_last_import(quiz)
    assert (load_answers(quiz), load_decisions(quiz)) == (answers, {"s1/Q1": (5, "Say where.")})
    assert count_changes(import_rows(quiz, ROWS, [Q1])) == {"key_edits_kept": 1}


def test_undo_keeps_later_key_edits_and_decisions(quiz):
    import_rows(quiz, [*LATE_ROWS, ["s2", "Q1", "It is flat", 1], ["s3", "Q1", "No idea", 1]], name="quiz")
    edit_key(quiz, "Q1", points=POINTS)
    save_mark(quiz, "s2/Q1", 3)
    save_mark(quiz, "s3/Q1", 1, "Try.")
    undo_last_import(quiz)
    assert [answer.key.points for answer in load_answers(quiz).values()] == [POINTS] * 3
    assert load_decisions(quiz) == {"s1/Q1": (5, "Say where."), "s2/Q1": (3, ""), "s3/Q1": (None, "Try.")}


def test_undo_asks_first_and_importing_again_brings_the_marks_back(quiz):
    import_rows(quiz, LATE_ROWS, name="quiz")
    save_mark(quiz, "s4/Q1", 9)
    with pytest.raises(ConfirmationRequiredError, match=r"Removes 1 student\..*your mark or comment from 1 answer"):
        undo_last_import(quiz, confirmed=False)
    undo_last_import(quiz)
    assert "s4/Q1" not in load_answers(quiz)
    import_rows(quiz, LATE_ROWS, name="quiz")
    assert load_decisions(quiz)["s4/Q1"] == (9, "")


def test_imports_are_undone_one_by_one_and_the_first_deletes_the_quiz(quiz):
    import_rows(quiz, LATE_ROWS, file_name="late.csv", name="quiz")
    plan = plan_undo(quiz, "quiz")
    commit_undo(quiz, plan, confirmed=True)
    with pytest.raises(ConflictError):
        commit_undo(quiz, plan, confirmed=True)
    records = list_imports(quiz, load_version(quiz).dataset_id)
    assert [(record.file_name, bool(record.undone_at)) for record in records] == [
        ("late.csv", True),
        ("quiz.csv", False),
    ]
    assert (undo_last_import(quiz), list_datasets(quiz)) == (None, [])


def test_undo_does_not_restore_a_deleted_student(quiz):
    import_rows(quiz, LATE_ROWS, name="quiz")
    delete_student(quiz, "s1")
    undo_last_import(quiz)
    assert list(load_answers(quiz)) == ["s2/Q1", "s3/Q1"]


def test_an_import_whose_previous_version_was_pruned_cannot_be_undone(quiz):
    import_rows(quiz, LATE_ROWS, name="quiz")
    dataset_id = load_version(quiz).dataset_id
    with quiz.begin_write() as connection:
        prune_dataset(connection, dataset_id, 1)
    with pytest.raises(NotFoundError, match="what it replaced is no longer stored"):
        plan_undo(quiz, "quiz")
