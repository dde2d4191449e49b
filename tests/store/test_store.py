import sqlite3
import stat
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from factories import EXAMPLE, grade_with_overlap, invoke_cli, load_view_contents, run_pipeline
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import NullPool, inspect, text
from sqlalchemy.exc import IntegrityError

import gapdb
from gapdb.domain.corpus import LABELS, Answer, Batch, Question, Student
from gapdb.domain.keys import GivenPoint, Key, Reference
from gapdb.models.views import VIEWS
from gapdb.store.corpus_reader import load_entries
from gapdb.store.corpus_writer import save_version
from gapdb.store.database import Database
from gapdb.store.engines import build_engine, is_sqlite, resolve_database_url


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO questions (dataset_id, name) VALUES (99, 'Q')",
        "INSERT INTO questions (dataset_id, name) SELECT dataset_id, name FROM questions",
        "UPDATE grades SET points = -1",
        "UPDATE reference_sets SET max_points = 0",
    ],
)
def test_constraints_reject_invalid_rows(db, statement):
    grade_with_overlap(EXAMPLE)
    with Database() as database, database.begin_write() as connection, pytest.raises(IntegrityError):
        connection.execute(text(statement))


TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)


@given(
    st.lists(
        st.tuples(TEXT, TEXT, st.none() | st.lists(TEXT, max_size=2), st.sampled_from([None, *LABELS])),
        min_size=1,
        max_size=4,
    )
)
def test_a_version_round_trips(db, cases):
    answers = [
        Answer(
            f"a{index}",
            Question(f"q{index % 2}", "family", "1", True),
            Key("Why?", (Reference(reference, "BEST"), Reference("other")), 2.5, (GivenPoint("p", 2, ("x", "y")),), 1),
            text,
            Student(f"s{index}", reference or None),
            marks=(("r", 1.5),),
            label=label,
            gaps=None if gaps is None else tuple(gaps),
            groups=(("school", text),),
        )
        for index, (text, reference, gaps, label) in enumerate(cases)
    ]
    with Database() as database, database.begin_write() as connection:
        version = save_version(connection, "quiz", "file", Batch("plain", answers), "digest")
        assert [entry.answer for entry in load_entries(connection, version)] == answers
        assert save_version(connection, "quiz", "file", Batch("plain", answers), "digest") == version
        changed = [replace(answers[0], text=answers[0].text + "!"), *answers[1:]]
        assert save_version(connection, "quiz", "file", Batch("plain", changed), "other").number == version.number + 1
        assert [entry.answer for entry in load_entries(connection, version)] == answers


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_the_owner_can_read_the_database():
    with Database():
        assert {stat.S_IMODE(path.stat().st_mode) for path in Path().glob("gapdb.db*")} == {0o600}


def test_other_files_are_refused_and_unchanged():
    Path("notes.db").write_text("not a database, and long enough to be taken for one " * 20)
    with sqlite3.connect("other.db") as other:
        other.execute("CREATE TABLE mine (x)")
    other.close()
    for name, message in (("notes.db", "not a database"), ("other.db", "not a gapdb database")):
        before = Path(name).read_bytes()
        with pytest.raises(gapdb.GapdbError, match=message):
            Database(name)
        assert Path(name).read_bytes() == before


def test_a_newer_database_is_refused(db):
    with Database() as database, database.begin_write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(gapdb.GapdbError, match="newer gapdb"):
        Database()


@pytest.mark.parametrize("command", [("sql", "SELECT 1"), ("status",), ("runs",), ("db", "check"), ("token", "list")])
def test_a_read_only_command_creates_no_file_and_no_table(db, command):
    assert "there is no database" in invoke_cli(*command).stderr
    url = resolve_database_url(db)
    if is_sqlite(url):
        assert not Path(db).exists()
        Path(db).touch()
        assert "there is no database" in invoke_cli(*command).stderr
    assert inspect(build_engine(url, poolclass=NullPool)).get_table_names() == []


def test_the_views_are_in_the_database_itself_and_equal_on_both_backends(postgres):
    targets = "gapdb.db", postgres.new_database()
    run_pipeline(EXAMPLE, systems=["keypoints", "fa-e", "rte-2"])
    gapdb.copy(targets[1])
    for target in targets:
        with Database(target) as database, database.begin_read() as connection:
            for name, (_, query) in VIEWS.items():
                stored = connection.execute(text(f"SELECT * FROM {name}"))
                assert list(stored.keys()) == query.selected_columns.keys()
                assert len(stored.all()) == len(connection.execute(query).all())
    on_sqlite, on_postgresql = (load_view_contents(target, digits=9) for target in targets)
    assert on_sqlite == on_postgresql
    assert on_sqlite["gap_metrics"] and on_sqlite["grade_metrics"]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://u:sesame@127.0.0.1:{}/x",
        "postgres://u@127.0.0.1:{}/x?password=sesame",
        "postgresql://u:a@sesame@127.0.0.1:{}/x",
    ],
)
def test_no_message_holds_the_password(postgres, url):
    result = invoke_cli("status", "--db", url.format(postgres.port))
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ") and "sesame" not in result.stderr
