"""Finds an earlier version of a dataset by its number."""

from sqlalchemy import Connection, select

from gapdb.models.corpus import DatasetVersion


def find_version_id(connection: Connection, dataset_id: int, number: int) -> int | None:
    return connection.scalar(select(DatasetVersion.id).filter_by(dataset_id=dataset_id, number=number))
