"""Exports of answer keys."""

from pathlib import Path

from gapdb.api.remedies import add_remedy_notes
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.review.key_download import write_quiz_key


@add_remedy_notes
def export_key(out: str | Path, quiz: str | None = None, *, force: bool = False, db: DatabaseTarget = None) -> None:
    """Write the key of a stored quiz, with every edit, as a CSV file that `grade(key=...)` reads."""
    with Database(db, create=False) as database:
        write_quiz_key(database, quiz, Path(out), force)
