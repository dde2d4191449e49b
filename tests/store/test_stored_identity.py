"""A database and a mark sheet written by release 0.2.0 (fe5a9b4) keep their identities."""

import sqlite3
from contextlib import closing
from dataclasses import fields

import pytest
from factories import ROOT, grade_with_overlap, query_rows, read_csv, write_csv

from gapdb.store.record_tables import RECORD_MODELS

RELEASE_DIRECTORY = ROOT / "tests" / "data" / "release-0.2.0"
IDENTITY_QUERIES = (
    "SELECT id, answer_id, digest, text FROM answer_revisions ORDER BY id",
    "SELECT id, digest, family FROM reference_sets ORDER BY id",
    "SELECT id, number, content_digest FROM dataset_versions ORDER BY id",
    "SELECT revision_id, points, max_points FROM teacher_marks ORDER BY id",
    "SELECT revision_id, annotator, gaps FROM annotations ORDER BY id",
)


@pytest.fixture
def released_rows():
    with closing(sqlite3.connect("gapdb.db")) as database:
        database.executescript((RELEASE_DIRECTORY / "database.sql").read_text("utf-8"))
        return [database.execute(query).fetchall() for query in IDENTITY_QUERIES]


def test_importing_the_same_files_again_changes_no_identity(released_rows):
    quiz = grade_with_overlap(RELEASE_DIRECTORY / "quiz.csv", RELEASE_DIRECTORY / "key.csv")
    assert all(released_rows)
    assert [query_rows(query) for query in IDENTITY_QUERIES] == released_rows
    header, *rows = read_csv(RELEASE_DIRECTORY / "sheet.csv")
    assert [answer.row_id for answer in quiz.answers] == [row[header.index("gapdb_id")] for row in rows]


def test_a_sheet_that_was_already_handed_out_is_stored(released_rows):
    header, *rows = read_csv(RELEASE_DIRECTORY / "sheet.csv")
    rows[1][header.index("teacher_mark")] = "3.5"
    quiz = grade_with_overlap(write_csv("returned.csv", [header, *rows]))
    teacher_marks = {answer.answer.name: answer.points for answer in quiz.answers if answer.marked_by == "teacher"}
    assert teacher_marks == {"s1/Q1": 2, "s1/Q2": 3.5}


@pytest.mark.parametrize("record_type", RECORD_MODELS)
def test_every_record_field_is_a_column_of_its_table(record_type):
    assert {field.name for field in fields(record_type)} <= set(RECORD_MODELS[record_type].__table__.c.keys())
