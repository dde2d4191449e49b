"""Backing up, restoring, copying, checking and pruning the database."""

from pathlib import Path

from gapdb.api.remedies import add_remedy_notes
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.maintenance.backups import back_up_database, check_database, copy_database, restore_database
from gapdb.services.maintenance.pruning import prune_database


@add_remedy_notes
def backup(out: str | Path, *, force: bool = False, db: DatabaseTarget = None) -> Path:
    """Write one snapshot as a SQLite file, from either kind of database and while it is in use."""
    with Database(db, create=False) as database:
        back_up_database(database, Path(out), force)
    return Path(out)


@add_remedy_notes
def restore(file: str | Path, *, force: bool = False, db: DatabaseTarget = None) -> None:
    """Load a backup into an empty database or, with `force`, replace all that a database holds."""
    restore_database(Path(file), db, force)


@add_remedy_notes
def copy(to: DatabaseTarget, *, force: bool = False, db: DatabaseTarget = None) -> None:
    """Copy everything into the database `to`, such as from SQLite to PostgreSQL."""
    with Database(db, create=False) as database:
        copy_database(database, to, force)


@add_remedy_notes
def check(*, db: DatabaseTarget = None) -> list[str]:
    """Return a description of each integrity problem; [] if there is none."""
    with Database(db, create=False) as database:
        return check_database(database)


@add_remedy_notes
def prune(keep: int = 1, dataset: str | None = None, *, db: DatabaseTarget = None) -> tuple[int, int]:
    """Delete all but the newest `keep` versions, and replaced runs. Return the numbers of deleted versions and runs."""
    with Database(db, create=False) as database:
        return prune_database(database, keep, dataset)
