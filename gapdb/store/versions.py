"""Finds datasets and their versions."""

from sqlalchemy import Connection, select

from gapdb.domain.errors import NotFoundError, ParameterError
from gapdb.domain.runs import Version
from gapdb.models.corpus import Dataset, DatasetVersion
from gapdb.models.current_runs import current_version_ids

_VERSION_QUERY = select(
    DatasetVersion.id,
    DatasetVersion.dataset_id,
    Dataset.name,
    Dataset.kind,
    Dataset.token,
    DatasetVersion.number,
    DatasetVersion.layout,
    DatasetVersion.source_digest,
    DatasetVersion.content_digest,
).join_from(DatasetVersion, Dataset)


def load_current_versions(connection: Connection) -> dict[str, Version]:
    """Return each dataset's current version by its name, oldest first."""
    query = _VERSION_QUERY.where(DatasetVersion.id.in_(current_version_ids)).order_by(DatasetVersion.id)
    return {row.name: Version(*row) for row in connection.execute(query)}


def get_version(connection: Connection, version_id: int) -> Version:
    return Version(*connection.execute(_VERSION_QUERY.where(DatasetVersion.id == version_id)).one())


def get_current_version(connection: Connection, name: str | None) -> Version:
    """Return the current version of the dataset `name`, which may be None if the database holds only one."""
    versions = load_current_versions(connection)
    if name is None and len(versions) == 1:
        [name] = versions
    contents = f"the database holds: {', '.join(versions) or 'nothing'}"
    if name is None:
        raise ParameterError(f"say which dataset or quiz; {contents}")
    if name not in versions:
        raise NotFoundError(f'there is no dataset or quiz "{name}"; {contents}')
    return versions[name]
