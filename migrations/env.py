"""Runs the revisions on the connection that gapdb passes in or, from the `alembic` command, on GAPDB_DB."""

from alembic import context
from sqlalchemy import Connection

from gapdb.models import Base
from gapdb.store.engines import resolve_database_url
from gapdb.store.migration import begin_migration


def run_migrations(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=Base.metadata, render_as_batch=True)
    context.run_migrations()


if caller_connection := context.config.attributes.get("connection"):
    run_migrations(caller_connection)
else:
    with begin_migration(resolve_database_url(None)) as new_connection:
        run_migrations(new_connection)
