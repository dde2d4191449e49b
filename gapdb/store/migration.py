"""Brings a database to the current schema in one transaction, after backing up a SQLite file."""

import glob
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from sqlalchemy import URL, Connection, inspect, text
from sqlalchemy.pool import NullPool
from sqlalchemy.schema import CreateView

from gapdb.domain.errors import StorageError
from gapdb.models import Base
from gapdb.models.views import VIEWS
from gapdb.store.engines import (
    build_engine,
    execute_when_unlocked,
    get_display_name,
    is_sqlite,
    translate_driver_errors,
)
from gapdb.util.atomic_files import replace_atomically

logger = logging.getLogger(__name__)


SCHEMA_REVISION = "0011"
"""The head revision. It is repeated here so that an up-to-date database opens without Alembic."""


def read_schema_revision(connection: Connection) -> str | None:
    is_versioned = inspect(connection).has_table("alembic_version")
    return connection.scalar(text("SELECT version_num FROM alembic_version")) if is_versioned else None


def create_schema(url: URL) -> None:
    """Create the current schema in an empty database directly, which is several times as fast as every revision."""
    with begin_migration(url) as connection:
        if read_schema_revision(connection) is None:  # another process may have been first
            Base.metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql(
                "CREATE TABLE alembic_version "
                "(version_num VARCHAR(32) NOT NULL, CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num))"
            )
            connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": SCHEMA_REVISION})


def migrate_database(url: URL, stored_revision: str | None, target_revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", "gapdb.migrations:.")
    known_revisions = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if stored_revision and stored_revision not in known_revisions:
        name = get_display_name(url)
        raise StorageError(f"{name} was written by a newer gapdb (schema {stored_revision}); upgrade gapdb")
    with begin_migration(url) as config.attributes["connection"]:
        command.upgrade(config, target_revision)


@contextmanager
def begin_migration(url: URL) -> Iterator[Connection]:
    """Yield a transaction that drops and recreates the views, since a table cannot be altered under one.

    Foreign keys are off, since SQLite would delete the children of a table that Alembic rebuilds.
    """
    engine = build_engine(url, foreign_keys=False, poolclass=NullPool)
    with translate_driver_errors(engine), engine.connect() as connection:
        if is_sqlite(url):
            execute_when_unlocked(connection, "PRAGMA journal_mode = WAL")
        with connection.execution_options(lock_name="").begin():
            if is_sqlite(url) and (revision := read_schema_revision(connection)) not in (None, SCHEMA_REVISION):
                paths = (Path(f"{url.database}.{revision}{f'-{number}' * (number > 1)}.bak") for number in count(1))
                backup_path = next(path for path in paths if not path.exists())
                copy_sqlite_file(Path(str(url.database)), backup_path)
                logger.info("Upgrading the database. It is kept as it was in %s, which you may delete.", backup_path)
            for name in VIEWS.keys() & set(inspect(connection).get_view_names()):
                connection.exec_driver_sql(f"DROP VIEW {name}")
            yield connection
            if read_schema_revision(connection) == SCHEMA_REVISION:
                for name, (_, query) in VIEWS.items():
                    connection.execute(CreateView(query, name))
            if is_sqlite(url) and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise StorageError(f"{url.database}: migrating it would violate a foreign key, so it is unchanged")


def list_migration_backups(url: URL) -> list[Path]:
    path = Path(str(url.database))
    return sorted(path.parent.glob(f"{glob.escape(path.name)}.*.bak")) if is_sqlite(url) else []


def copy_sqlite_file(source_path: Path, path: Path) -> None:
    """Write to `path` a consistent copy of a SQLite file that may be in use."""
    try:
        with (
            replace_atomically(path) as temporary_path,
            closing(sqlite3.connect(source_path)) as source,
            closing(sqlite3.connect(temporary_path)) as copy,
        ):
            source.backup(copy)
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from error
