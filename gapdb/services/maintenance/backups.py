"""Backs up, restores, copies and checks a whole database."""

import logging
import sqlite3
import tempfile
from pathlib import Path

from gapdb.domain.errors import InputError, NotFoundError, ParameterError
from gapdb.exports.files import check_output_path, write_atomically
from gapdb.store.copying import copy_rows
from gapdb.store.database import Database
from gapdb.store.engines import DatabaseTarget, resolve_database_url, translate_driver_errors
from gapdb.store.migration import copy_sqlite_file
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)


def back_up_database(database: Database, path: Path, force: bool) -> None:
    check_output_path(path, force, [database.name if database.is_sqlite else None])
    if database.is_sqlite:
        with translate_driver_errors(database.engine):
            copy_sqlite_file(Path(database.name), path)
    else:
        with write_atomically(path) as temporary_path, Database(temporary_path) as backup:
            copy_rows(database, backup, replace=False)
    logger.info("Wrote %s. It holds students' names and answers.", path)


def restore_database(backup_path: Path, target: DatabaseTarget, force: bool) -> None:
    """Check the backup and copy it into `target`. An older backup is migrated in a temporary copy."""
    if not backup_path.is_file():
        raise NotFoundError(f"there is no backup at {backup_path}")
    if not backup_path.stat().st_size:
        raise InputError(f"{backup_path} is empty, so it is not a backup; nothing was changed")
    with tempfile.TemporaryDirectory() as temporary_directory:
        try:
            copy_sqlite_file(backup_path, temporary_path := Path(temporary_directory, backup_path.name))
            backup = Database(temporary_path, create=False)
        except (sqlite3.Error, NotFoundError, ParameterError) as error:
            raise InputError(f"{backup_path} is not a backup of a gapdb database; nothing was changed") from error
        with backup:
            if problems := check_database(backup):
                raise InputError(f"{backup_path} is damaged: {problems[0]}; nothing was changed")
            copy_database(backup, target, force)


def copy_database(source: Database, target: DatabaseTarget, force: bool) -> None:
    if resolve_database_url(target) == source.url:
        raise ParameterError("the database cannot be copied into itself; name another")
    with Database(target) as target_database, target_database.lock_refresh():
        row_count = copy_rows(source, target_database, replace=force)
    logger.info("Copied %s into %s.", pluralize(row_count, "row"), target_database.name)


def check_database(database: Database) -> list[str]:
    """Return a description of each problem."""
    from gapdb.store.integrity import find_integrity_problems  # imports Alembic

    with database.begin_read() as connection:
        return list(find_integrity_problems(connection))
