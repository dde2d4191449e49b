import stat
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from factories import EXAMPLE, ROOT, grade_with_overlap, run_pipeline, write_plain_quiz

from gapdb.api.tokens import create_token
from gapdb.domain.errors import ParameterError
from gapdb.services.reporting import snapshots
from gapdb.services.reporting.snapshots import publish_snapshot
from gapdb.store.database import Database

BOTH_FORMATS = pytest.mark.parametrize("path", [Path("out/marks.duckdb"), Path("out/marks")], ids=["duckdb", "parquet"])


def publish(path, **options):
    with Database() as database:
        publish_snapshot(database, Path(path), **options)


def open_snapshot(path):
    if path.is_file():
        return duckdb.connect(path, read_only=True)
    duck = duckdb.connect()
    for file in path.glob("*.parquet"):
        duck.execute(f"CREATE VIEW {file.stem} AS FROM '{file}'")
    return duck


def query_snapshot(path, query):
    with open_snapshot(path) as duck:
        return duck.execute(query).fetchall()


@BOTH_FORMATS
def test_a_snapshot_is_replaced_whole_or_not_at_all(path, monkeypatch):
    grade_with_overlap(EXAMPLE)
    publish(path)
    grade_with_overlap(write_plain_quiz("next.csv", ("s", "It pumps.")))
    stream_batches = snapshots.stream_arrow_batches

    def fail_midway(connection, name):
        if name == "grades":
            raise KeyboardInterrupt
        return stream_batches(connection, name)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(snapshots, "stream_arrow_batches", fail_midway)
        publish(path)
    counts = "SELECT (SELECT count(*) FROM answer_texts), (SELECT count(DISTINCT entry_id) FROM grades)"
    assert query_snapshot(path, counts) == [(28, 28)]
    publish(path)
    assert query_snapshot(path, counts) == [(29, 29)]
    assert list(path.parent.iterdir()) == [path]
    assert sys.platform == "win32" or stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_snapshot_that_a_client_has_open_is_replaced():
    grade_with_overlap(EXAMPLE)
    publish(path := Path("marks.duckdb"))
    script = "import duckdb; d = duckdb.connect('marks.duckdb'); d.execute('DELETE FROM grades'); print(); input()"
    with subprocess.Popen(
        [sys.executable, "-u", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as client:
        client.stdout.readline()
        publish(path)
        client.kill()
    assert query_snapshot(path, "SELECT count(DISTINCT entry_id) FROM grades") == [(28,)]


def test_a_path_with_other_data_is_refused_and_unchanged():
    grade_with_overlap(EXAMPLE)
    Path("notes").mkdir()
    Path("notes/mine.parquet").write_text("mine")
    Path("text.duckdb").write_text("mine")
    with duckdb.connect("mine.duckdb") as duck:
        duck.execute("CREATE TABLE mine AS SELECT 1")
    for path in ("notes", "text.duckdb", "mine.duckdb", "gapdb.db", "notes/mine.parquet", "."):
        with pytest.raises(ParameterError):
            publish(path)
    publish("notes", force=True)
    assert (Path("notes/mine.parquet").read_text(), Path("notes/grades.parquet").exists()) == ("mine", True)
    assert query_snapshot(Path("mine.duckdb"), "FROM mine") == [(1,)]


def test_an_anonymous_snapshot_holds_no_name_or_text_and_still_joins(db):
    rows = [
        ("zebedee", "Xylophones pump blood.", "Zebedee Quux", "zq@example.org", 2),
        ("yolanda", "It wombles around the body.", "Yolanda Frob", "yf@example.org", ""),
        ("xerxes", "A kumquat.", "Xerxes Plugh", "xp@example.org", 99),
    ]
    run_pipeline(
        write_plain_quiz("quiz.csv", *rows, more=["name", "email", "teacher_mark"]), systems=["keypoints", "fa-e"]
    )
    create_token("secret-name")
    private_words = ("zebedee", "yolanda", "xerxes", "xylophone", "womble", "kumquat", "example.org", "quux", "blood")
    contents = {}
    for path, anonymous in ((Path("full.duckdb"), False), (Path("anonymous.duckdb"), True)):
        publish(path, anonymous=anonymous)
        with open_snapshot(path) as duck:
            names = [name for (name,) in duck.execute("SHOW TABLES").fetchall()]
            contents[anonymous] = repr([duck.execute(f"FROM {name}").fetchall() for name in names]).lower()
        assert not {"api_tokens", "sources", "parses"} & set(names)
    assert all(word in contents[False] for word in ("zebedee", "xylophone", "example.org"))
    assert [word for word in private_words if word in contents[True]] == []
    query = """SELECT question_id, count(DISTINCT student), round(sum(points), 6)
        FROM grade_predictions JOIN answer_texts USING (dataset, answer_id) GROUP BY ALL"""
    assert query_snapshot(Path("anonymous.duckdb"), query) == query_snapshot(Path("full.duckdb"), query) != []


@BOTH_FORMATS
def test_the_metric_files_run_unchanged_on_an_anonymous_snapshot(path):
    run_pipeline(EXAMPLE, systems=["word-overlap", "all-gaps"])
    publish(path, anonymous=True)
    with open_snapshot(path) as duck:
        for table, columns in (("gap_scores", "f1"), ("grade_scores", "rmse"), ("grade_cells", "n")):
            computed = duck.sql((ROOT / "gapdb" / "metrics" / f"{table}.sql").read_text("utf-8"))
            computed_rows, stored_rows = (
                sorted(rows.select(f"run_id, subset, round({columns}, 9)").fetchall())
                for rows in (computed, duck.table(table))
            )
            assert computed_rows == stored_rows != []
