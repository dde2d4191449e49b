"""Gives a stored quiz's keys back, to read or to reuse for another class."""

from pathlib import Path

from gapdb.domain.errors import ParameterError
from gapdb.domain.keys import Key
from gapdb.exports.files import check_output_path, write_text
from gapdb.exports.key_file import render_key_file
from gapdb.store.corpus_reader import load_version_keys
from gapdb.store.database import Database
from gapdb.store.versions import get_current_version


def load_quiz_keys(database: Database, quiz: str | None) -> dict[str, Key]:
    """Return the current keys by question name. `quiz` may be `None` if the database holds one."""
    with database.begin_read() as connection:
        return load_version_keys(connection, get_current_version(connection, quiz))


def render_quiz_key(database: Database, quiz: str | None) -> str:
    return render_key_file(load_quiz_keys(database, quiz))


def write_quiz_key(database: Database, quiz: str | None, path: Path, force: bool = False) -> None:
    if path.suffix.lower() != ".csv":
        raise ParameterError(f"{path.name}: a key is written as CSV", parameter="out", example="key.csv")
    check_output_path(path, force, [database.name if database.is_sqlite else None])
    write_text(path, render_quiz_key(database, quiz))
