"""The metric files give the stored figures when they are run, unchanged, on a published snapshot."""

from pathlib import Path

import duckdb
import pytest
from pandas.testing import assert_frame_equal

from gapdb.metrics.sql_files import read_query
from gapdb.services.reporting.snapshots import publish_snapshot

TABLES = ("gap_scores", "grade_scores", "label_scores", "grade_cells", "label_cells", "review_curves")


@pytest.mark.parametrize("anonymous", [False, True])
def test_each_file_reproduces_its_table(scored_quiz, anonymous):
    publish_snapshot(scored_quiz, Path("snapshot.duckdb"), anonymous=anonymous)
    with duckdb.connect("snapshot.duckdb", read_only=True) as connection:
        for table in TABLES:
            columns = ", ".join(
                name for name in connection.sql(read_query(table)).columns if name not in ("draw", "questions")
            )
            computed, stored = (
                connection.sql(f"SELECT {columns} FROM {source} ORDER BY ALL").df()
                for source in (f"({read_query(table)})", table)
            )
            assert len(stored) > 0
            assert_frame_equal(computed, stored, check_dtype=False)
