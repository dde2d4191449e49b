"""Queries on the gold labels of a version."""

from sqlalchemy import Connection, select

from gapdb.domain.corpus import LABELS
from gapdb.models.corpus import Entry, HumanLabel


def has_custom_labels(connection: Connection, version_id: int) -> bool:
    """Return whether a gold label of the version is not in `LABELS`."""
    query = select(HumanLabel.entry_id).join(Entry).where(Entry.version_id == version_id)
    return connection.scalar(query.where(HumanLabel.label.not_in(LABELS)).limit(1)) is not None
