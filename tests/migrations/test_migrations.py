"""Every earlier schema migrates without loss. `scripts/write_dump.py` writes the dumps."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from factories import EXAMPLE, ROOT, grade_with_overlap, invoke_cli, query_rows
from sqlalchemy import CheckConstraint, MetaData, create_engine, insert, inspect, select

import gapdb
from gapdb.models import Base
from gapdb.store import migration
from gapdb.store.database import Database
from gapdb.store.engines import build_engine, is_sqlite, resolve_database_url
from gapdb.store.migration import SCHEMA_REVISION, migrate_database

REVISIONS = [script.revision for script in ScriptDirectory.from_config(Config(ROOT / "alembic.ini")).walk_revisions()]


def load_dump(revision, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((ROOT / "tests" / "data" / "dumps" / f"{revision}.sql").read_text("utf-8"))
    return path


def load_tables(engine):
    with engine.connect() as connection:
        (schema := MetaData()).reflect(connection)
        tables = [table for table in schema.sorted_tables if table.name != "alembic_version"]
        rows_by_table = {
            table: [dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()]
            for table in tables
        }
    engine.dispose()
    return rows_by_table


def test_the_migrations_and_the_models_agree(db):
    assert REVISIONS[0] == SCHEMA_REVISION
    migrate_database(resolve_database_url(db), None)
    with Database() as database, database.begin_read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []
        for name, table in Base.metadata.tables.items():  # Alembic does not compare checks, and PostgreSQL rewords them
            stored = inspect(connection).get_check_constraints(name)
            declared = [check for check in table.constraints if isinstance(check, CheckConstraint)]
            assert {check["name"] for check in stored} == {check.name for check in declared}
            assert not database.is_sqlite or {check["sqltext"] for check in stored} == {
                str(check.sqltext) for check in declared
            }


@pytest.mark.parametrize("revision", sorted(path.stem for path in (ROOT / "tests" / "data" / "dumps").glob("*.sql")))
def test_every_row_of_every_revision_is_kept(db, revision):
    before = load_tables(create_engine(f"sqlite:///{load_dump(revision, 'dump.db')}"))
    assert all(before.values())
    if is_sqlite(url := resolve_database_url(db)):
        load_dump(revision, db)
    else:
        migrate_database(url, None, revision)
        with (engine := build_engine(url)).begin() as connection:
            for table, rows in before.items():
                connection.execute(insert(table), rows)
        engine.dispose()
    assert gapdb.check() == []
    after = {table.name: rows for table, rows in load_tables(build_engine(url)).items()}
    for table, rows in before.items():
        assert sorted(repr([row[name] for name in rows[0]]) for row in after[table.name]) == sorted(
            repr(list(row.values())) for row in rows
        )
    assert query_rows("SELECT system FROM gap_metrics WHERE subset = 'all' ORDER BY 1") == [("fa-e",), ("keypoints",)]
    assert [answer.points for answer in gapdb.export("marks", "marks.csv").answers] == [2, 0]


def test_a_sqlite_file_is_backed_up_first_and_stays_usable():
    before = list(load_tables(create_engine(f"sqlite:///{load_dump('0001', 'gapdb.db')}")).values())
    Path("gapdb.db.0001.bak").write_text("another")
    grade_with_overlap(EXAMPLE, name="next")
    assert Path("gapdb.db.0001.bak").read_text() == "another"
    assert list(load_tables(create_engine("sqlite:///gapdb.db.0001-2.bak")).values()) == before
    assert query_rows("SELECT max(run_id) FROM run_list") == [(4,)]
    assert "gapdb.db.0001-2.bak, made before an upgrade" in invoke_cli("delete", "--quiz", "quiz", "--yes").stderr


def test_a_migration_that_fails_changes_nothing(monkeypatch):
    engine = create_engine(f"sqlite:///{load_dump('0001', 'gapdb.db')}")
    before = list(load_tables(engine).values())
    monkeypatch.setattr(migration, "CreateView", None)  # its last step
    with pytest.raises(TypeError):
        Database()
    assert list(load_tables(engine).values()) == before


def test_an_older_backup_is_restored_and_left_as_it_is(db):
    before = Path(load_dump("0001", "old.db")).read_bytes()
    gapdb.restore("old.db")
    assert query_rows("SELECT count(*) FROM teacher_marks") == [(2,)]
    assert Path("old.db").read_bytes() == before
