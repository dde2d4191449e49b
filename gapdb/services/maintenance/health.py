"""The health check."""

from gapdb.domain.errors import StorageError
from gapdb.store.database import Database
from gapdb.store.migration import SCHEMA_REVISION, read_schema_revision


def is_database_available(database: Database) -> bool:
    """Return whether `database` can be read and still has this release's schema."""
    try:
        with database.begin_read() as connection:
            return read_schema_revision(connection) == SCHEMA_REVISION
    except StorageError:
        return False
