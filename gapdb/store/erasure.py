"""Deletes a student or a dataset, with all that was derived from them."""

import secrets
from collections.abc import Collection

from sqlalchemy import Connection, delete, exists, func, select, update

from gapdb.models.analysis import Analysis
from gapdb.models.corpus import Dataset, DatasetVersion, Entry, Rejection, Student
from gapdb.models.results import Run
from gapdb.store.refresh_history import erase_refresh_details


def erase_dataset(connection: Connection, dataset_id: int) -> None:
    erase_refresh_details(connection, dataset_id)
    connection.execute(delete(Dataset).filter_by(id=dataset_id))


def load_rejected_student_keys(connection: Connection, dataset_id: int) -> list[str]:
    """Return the student keys of the skipped rows of every version. Such a student need not have a stored answer."""
    query = select(Rejection.student).join(DatasetVersion).where(DatasetVersion.dataset_id == dataset_id)
    return [student_key for student_key in connection.scalars(query.distinct()) if student_key]


def erase_student(connection: Connection, dataset_id: int, student_key: str, aliases: Collection[str]) -> None:
    """Delete the student `student_key`, and the skipped rows under that key or one of `aliases`.

    Every run and analysis of the dataset goes too, since classmates' marks were fitted to this student's.
    """
    version_ids = select(DatasetVersion.id).filter_by(dataset_id=dataset_id)
    erase_refresh_details(connection, dataset_id)
    is_theirs = (Rejection.student == student_key) | func.lower(Rejection.student).in_([*map(str.lower, aliases)])
    connection.execute(delete(Rejection).where(Rejection.version_id.in_(version_ids), is_theirs))
    if not connection.execute(delete(Student).filter_by(dataset_id=dataset_id, key=student_key)).rowcount:
        return
    connection.execute(delete(Run).where(Run.version_id.in_(version_ids)))
    connection.execute(delete(Analysis).filter_by(dataset_id=dataset_id))
    digests = {"source_digest": "", "content_digest": secrets.token_hex(16)}
    connection.execute(update(DatasetVersion).filter_by(dataset_id=dataset_id).values(digests))
    is_empty = ~exists().where(Entry.version_id == DatasetVersion.id)
    connection.execute(delete(DatasetVersion).filter_by(dataset_id=dataset_id).where(is_empty))
    if connection.scalar(version_ids.limit(1)) is None:
        erase_dataset(connection, dataset_id)
