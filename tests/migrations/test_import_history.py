"""A quiz of release 0.2.0 gets the import history that later imports are compared with."""

import sqlite3
from contextlib import closing

import pytest
from factories import ROOT
from import_helpers import count_changes, edit_key, import_file, load_version, skip_data_checks

from gapdb.domain.errors import NotFoundError
from gapdb.services.database import Database
from gapdb.services.ingestion.undo import plan_undo
from gapdb.store.corpus_reader import load_rejections

RELEASE_DIRECTORY = ROOT / "tests" / "data" / "release-0.2.0"


def test_an_earlier_quiz_keeps_its_key_edits_and_its_failed_rows():
    with closing(sqlite3.connect("gapdb.db")) as connection:
        connection.executescript((RELEASE_DIRECTORY / "database.sql").read_text("utf-8"))
    with Database("gapdb.db") as database, skip_data_checks():
        with database.begin_read() as connection:
            assert [rejection.failed for rejection in load_rejections(connection, load_version(database))] == [True]
        with pytest.raises(NotFoundError, match="cannot be undone"):
            plan_undo(database, "quiz")
        edit_key(database, "Q2", max_points=8.0)
        plan = import_file(database, RELEASE_DIRECTORY / "quiz.csv", RELEASE_DIRECTORY / "key.csv")
    assert (count_changes(plan), plan.keys["Q2"].max_points) == ({"identifiers_added": 2, "key_edits_kept": 1}, 8)
