"""The database handle that interfaces open and pass to services. Only services start transactions on it."""

from gapdb.store.database import Database
from gapdb.store.engines import DatabaseTarget, is_sqlite, resolve_database_url

__all__ = ["Database", "DatabaseTarget", "get_database_path"]


def get_database_path(target: DatabaseTarget) -> str | None:
    """Return the path of the SQLite file that `target` names, or None for PostgreSQL."""
    url = resolve_database_url(target)
    return url.database if is_sqlite(url) else None
