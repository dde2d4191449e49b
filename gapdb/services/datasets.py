"""Looks up stored datasets."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection

from gapdb.domain.errors import NotFoundError
from gapdb.domain.runs import Version
from gapdb.store.corpus_reader import count_answers_by_version
from gapdb.store.database import Database
from gapdb.store.engines import DatabaseTarget
from gapdb.store.versions import load_current_versions


class DatasetListing(NamedTuple):
    version: Version
    answer_count: int


def get_dataset_version(connection: Connection, dataset_id: int) -> Version:
    """Return the current version of the dataset `dataset_id`."""
    for version in load_current_versions(connection).values():
        if version.dataset_id == dataset_id:
            return version
    raise NotFoundError(f"there is no quiz or dataset with the id {dataset_id}")


def find_current_version(database: Database, dataset_id: int) -> Version:
    with database.begin_read() as connection:
        return get_dataset_version(connection, dataset_id)


def list_datasets(database: Database) -> list[DatasetListing]:
    """Return every dataset's current version, the most recently changed first."""
    with database.begin_read() as connection:
        versions = list(load_current_versions(connection).values())
        answer_counts = count_answers_by_version(connection, [version.id for version in versions])
    return [DatasetListing(version, answer_counts.get(version.id, 0)) for version in reversed(versions)]


@contextmanager
def open_existing_database(target: DatabaseTarget) -> Iterator[Database | None]:
    """Yield the database, or None if `target` has not been created."""
    try:
        database = Database(target, create=False)
    except NotFoundError:
        yield None
        return
    with database:
        yield database
