from pathlib import Path

import duckdb
import pytest
from factories import EXAMPLE, grade_with_overlap, invoke_cli, query_rows, run_pipeline
from hypothesis import given, settings
from hypothesis import strategies as st

import gapdb
from gapdb.domain.errors import InputError, LimitExceededError
from gapdb.metrics.examples import load_example_queries
from gapdb.services.reporting import sql_query
from gapdb.services.reporting.snapshots import publish_snapshot
from gapdb.services.reporting.sql_console import QueryLimits, run_capped_query
from gapdb.store.database import Database


@pytest.fixture(scope="module")
def database_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("sql") / "gapdb.db"
    run_pipeline(EXAMPLE, systems=["word-overlap", "no-gaps", "all-gaps"], db=path)
    return path


@pytest.fixture(scope="module")
def full_copy(database_path):
    """DuckDB over every row and column, which gives the expected result of any query."""
    with Database(database_path) as database:
        publish_snapshot(database, path := database_path.with_name("full.duckdb"))
    with duckdb.connect(path, read_only=True) as duck:
        yield duck


@pytest.fixture
def copied(monkeypatch):
    """The column names and row count that were copied from each relation."""
    stream_batches, copies = sql_query.stream_arrow_batches, {}

    def record_batches(connection, relation, scan):
        batches = list(stream_batches(connection, relation, scan))
        copies[relation] = (set(batches[0].column_names), sum(batch.num_rows for batch in batches))
        return batches

    monkeypatch.setattr(sql_query, "stream_arrow_batches", record_batches)
    return copies


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "SELECT avg(points) FROM grades WHERE run_id = 1 AND protocol = 'unseen'",
            {"grades": ({"run_id", "protocol", "points"}, 28)},
        ),
        ("SELECT count(*) FROM runs WHERE id IN (1, 3)", {"runs": ({"id"}, 2)}),
        ("SELECT gap FROM gap_predictions WHERE system = 'no-gaps'", {"gap_predictions": ({"system", "gap"}, 0)}),
        ("SELECT answer FROM answer_texts LIMIT 3", {"answer_texts": ({"answer"}, 3)}),
        ("SELECT 'grades' AS runs -- FROM entries", {}),
        ("DESCRIBE grades", {}),
    ],
)
def test_a_query_copies_only_the_columns_and_rows_that_it_reads(database_path, copied, query, expected):
    query_rows(query, database_path)
    assert copied == expected


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM grades",
        "SELECT count(*) FROM (FROM grades LIMIT 40) WHERE run_id = 2",
        "SELECT count(*) FROM (FROM grades LIMIT 5 OFFSET 80)",
        "SELECT entry_id FROM grades WHERE points > 1.9 LIMIT 100",
        "SELECT entry_id, run_id FROM grades ORDER BY entry_id DESC, run_id LIMIT 2",
        "SELECT (SELECT count(*) FROM grades WHERE run_id = 1), (SELECT max(run_id) FROM grades)",
        "SELECT count(*) FROM run_list WHERE system = 'NO-GAPS' COLLATE NOCASE",
        "SELECT count(*) FROM runs WHERE id = 99999999999 OR id = 1",
        "SELECT system, count(gap) FROM runs LEFT JOIN gaps ON id = run_id AND run_id = 3 GROUP BY 1",
        f"SELECT sum({' + '.join(['run_id'] * 600)}) FROM grades",
        "SELECT count(*) FROM grades WHERE run_id IN (SELECT id FROM runs WHERE system = 'no-gaps')",
        "SELECT count(*) FROM runs WHERE EXISTS (FROM gaps WHERE gaps.run_id = runs.id LIMIT 1)",
        "SELECT count(*) FROM (FROM grades QUALIFY row_number() OVER (PARTITION BY run_id) = 1 LIMIT 3)",
        "SELECT COLUMNS('^f1.*') FROM gap_metrics",
        "SELECT count(DISTINCT g) FROM grades g",
        "FROM runs NATURAL JOIN (SELECT 'no-gaps' AS system) SELECT id",
        "SELECT count(*) FROM query_table('gra' || 'des')",
        "WITH g AS MATERIALIZED (FROM grades) SELECT count(*) FROM g a JOIN g b USING (entry_id) WHERE a.run_id = 1",
        "PIVOT gap_metrics ON system USING first(f1) GROUP BY subset",
        "-- a comment\nFROM (PIVOT gap_metrics ON system USING first(f1) GROUP BY subset) ORDER BY 1;",
        "UNPIVOT (SELECT system, precision, recall FROM gap_metrics) ON precision, recall",
        *(query for query in load_example_queries().values() if "LIMIT" not in query),
    ],
    ids=lambda query: query[:60],
)
def test_a_partial_copy_gives_the_result_of_a_full_one(database_path, full_copy, query):
    assert sorted(query_rows(query, database_path), key=repr) == sorted(full_copy.execute(query).fetchall(), key=repr)


CONDITIONS = st.recursive(
    st.sampled_from(
        [
            *("run_id = 1", "run_id <> 2", "run_id IN (2, 3)", "system = 'no-gaps'", "system IN ('all-gaps', 'x')"),
            *("points IS NULL", "points = 2", "entry_id < 9", "label = 'correct'", "protocol = 'unseen'"),
        ]
    ),
    lambda inner: st.tuples(inner, st.sampled_from(["AND", "OR", "AND NOT"]), inner).map(" ".join).map("({})".format),
    max_leaves=5,
)


@settings(max_examples=20)
@given(CONDITIONS)
def test_any_filter_gives_the_result_of_a_full_copy(database_path, full_copy, condition):
    query = f"SELECT run_id, entry_id FROM grades JOIN run_list USING (run_id) WHERE {condition} ORDER BY ALL"
    assert query_rows(query, database_path) == full_copy.execute(query).fetchall()


def test_filters_and_types_on_each_backend(db):
    grade_with_overlap(EXAMPLE)
    frame = gapdb.sql("SELECT gaps_annotated, started_at, position FROM entries, runs WHERE system = 'word-overlap'")
    assert ([dtype.kind for dtype in frame.dtypes], len(frame)) == (["b", "M", "i"], 28)
    assert query_rows("SELECT id FROM runs WHERE id = 99999999999") == []
    assert query_rows("SELECT id FROM runs WHERE system = chr(0)") == []


def test_explain_shows_the_plan(database_path):
    for prefix in ("EXPLAIN", "/* plan */ explain analyze", "EXPLAIN (FORMAT json)"):
        assert "grades" in invoke_cli("sql", f"{prefix} SELECT avg(points) FROM grades", "--db", database_path).stdout


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE FROM grades", "only one query that reads"),
        ("EXPLAIN ANALYZE DELETE FROM grades", "only one query that reads"),
        ("CREATE TABLE t AS PIVOT grades ON protocol", "only one query that reads"),
        ("SELECT 1; DROP VIEW grades", "only one query that reads"),
        ("COPY grades TO 'out.csv'", "only one query that reads"),
        ("ATTACH 'other.duckdb'", "only one query that reads"),
        ("SET enable_external_access = true", "only one query that reads"),
        ("", "only one query that reads"),
        (f"FROM read_csv('{EXAMPLE}')", "disabled"),
        ("SELEKT 1", "syntax error"),
        ("FROM grade_metric", 'Did you mean "grade_metrics"'),
        ("FROM api_tokens", "does not exist"),
        ("FROM sources", "does not exist"),
    ],
)
def test_a_query_cannot_write_or_read_files_or_credentials(database_path, query, message):
    with pytest.raises(InputError, match=message):
        gapdb.sql(query, db=database_path)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("query", "limits", "message"),
    [
        ("SELECT length(repeat('x', 1500000000))", QueryLimits(), "more than 500 MB"),
        ("SELECT sum(hash(range)) FROM range(1000000000000)", QueryLimits(timeout_seconds=0.5), "after 0.5 seconds"),
        ("SELECT repeat('x', 600000) FROM range(2)", QueryLimits(result_megabytes=1), "over 1 MB"),
    ],
)
def test_a_console_query_is_stopped_at_its_limit(database_path, query, limits, message):
    with Database(database_path) as database, pytest.raises(LimitExceededError, match=message):
        run_capped_query(database, query, limits)
