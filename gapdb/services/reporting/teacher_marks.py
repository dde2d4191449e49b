"""Identifies the set of teacher's marks that a run is scored against."""

from collections.abc import Iterable

from sqlalchemy import Connection

from gapdb.domain.runs import Version
from gapdb.store.corpus_reader import Entry, load_entries
from gapdb.store.scores import load_reviewed_entry_ids
from gapdb.util.hashing import compute_digest
from gapdb.util.iteration import split_chunks

ENTRIES_PER_QUERY = 10_000
"""Below the limits of SQLite and PostgreSQL on bind parameters."""


def load_entries_by_id(connection: Connection, version: Version, entry_ids: Iterable[int]) -> list[Entry]:
    chunks = split_chunks(entry_ids, ENTRIES_PER_QUERY)
    return [entry for chunk in chunks for entry in load_entries(connection, version, entry_ids=chunk)]


def load_teacher_marks(connection: Connection, version: Version) -> dict[int, float]:
    """Return the teacher's present marks on the gradable answers of `version`, by entry id."""
    return get_teacher_marks(load_entries_by_id(connection, version, load_reviewed_entry_ids(connection, version.id)))


def get_teacher_marks(entries: Iterable[Entry]) -> dict[int, float]:
    return {
        entry.id: float(entry.answer.teacher_mark)
        for entry in entries
        if entry.answer.teacher_mark is not None and entry.answer.is_gradable
    }


def compute_marks_digest(marks: dict[int, float]) -> str:
    return compute_digest(sorted(marks.items()))
