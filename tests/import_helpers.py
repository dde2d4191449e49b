"""Drives imports, undo and deletion through their services, without marking."""

from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from factories import write_csv

from gapdb.domain.decisions import Decision
from gapdb.services.ingestion.importing import commit_import, plan_import
from gapdb.services.ingestion.reading import ReadOptions, read_quiz_file
from gapdb.services.ingestion.undo import commit_undo, plan_undo
from gapdb.services.maintenance.deletion import commit_deletion, plan_deletion
from gapdb.services.review.decisions import save_decisions
from gapdb.services.review.final_marks import load_final_marks
from gapdb.sources.validation import CheckedBatch
from gapdb.store.corpus_reader import load_entries, load_version_keys
from gapdb.store.corpus_writer import save_key_edit
from gapdb.store.versions import get_current_version

KEY_HEADER = ["question_id", "question", "reference", "max_points"]


@contextmanager
def skip_data_checks():
    """Accept every row, since Great Expectations takes most of a small import's time."""
    with patch("gapdb.services.ingestion.importing.check_batch", lambda batch, _: CheckedBatch(batch, ())):
        yield


def plan_rows(database, rows, key_rows=None, file_name="quiz.csv", **options):
    """Plan the import of `rows`, which start with a header. `key_rows` have the columns of KEY_HEADER, and no header.

    The files are written to the working directory. `options` are fields of ReadOptions.
    """
    key_path = write_csv("rows-key.csv", [KEY_HEADER, *key_rows]) if key_rows else None
    return plan_import(database, read_quiz_file(write_csv(Path(file_name), rows), ReadOptions(key_path, **options)))


def import_rows(database, rows, key_rows=None, file_name="quiz.csv", confirmed=False, **options):
    """Plan and commit, and return the plan. Raises ConfirmationRequiredError unless `confirmed`."""
    plan = plan_rows(database, rows, key_rows, file_name, **options)
    commit_import(database, plan, confirmed)
    return plan


def undo_last_import(database, quiz="quiz", confirmed=True):
    """Return the quiz's new version, or None if the undo deleted the quiz."""
    return commit_undo(database, plan_undo(database, quiz), confirmed)


def delete_student(database, student, *quizzes):
    """Return the names of the quizzes that changed. They are not marked again."""
    return commit_deletion(database, plan_deletion(database, quizzes, student), mark_again=False)


def load_answers(database, quiz="quiz"):
    """Return the quiz's current answers by answer id."""
    with database.begin_read() as connection:
        entries = load_entries(connection, get_current_version(connection, quiz))
    return {entry.answer.name: entry.answer for entry in entries}


def count_changes(plan):
    """Return the number of affected items by kind of change."""
    return {change.kind: len(change.details) for change in plan.changes}


def import_file(database, path, key=None, confirmed=False, **options):
    plan = plan_import(database, read_quiz_file(Path(path), ReadOptions(key and Path(key), **options)))
    commit_import(database, plan, confirmed)
    return plan


def save_mark(database, answer_id, points, comment="", quiz="quiz"):
    """Store a decision as the review page does."""
    version = load_version(database, quiz)
    [marked] = [
        marked for marked in load_final_marks(database, version.dataset_id).answers if marked.answer.name == answer_id
    ]
    save_decisions(database, version.dataset_id, [Decision(answer_id, marked.snapshot, points, comment=comment)])


def load_decisions(database, quiz="quiz"):
    """Return the points and the comment of each current answer that has either, by answer id."""
    with database.begin_read() as connection:
        entries = load_entries(connection, get_current_version(connection, quiz))
    return {
        entry.answer.name: (entry.answer.teacher_mark, entry.review.comment)
        for entry in entries
        if entry.review and (entry.answer.teacher_mark is not None or entry.review.comment)
    }


def edit_key(database, question, quiz="quiz", **fields):
    """Replace `fields` of a question's key, as the key page does."""
    with database.begin_write() as connection:
        version = get_current_version(connection, quiz)
        save_key_edit(
            connection, version, question, replace(load_version_keys(connection, version)[question], **fields)
        )


def load_version(database, quiz="quiz"):
    with database.begin_read() as connection:
        return get_current_version(connection, quiz)
