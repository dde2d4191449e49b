"""Read-only SQL queries."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.errors import LimitExceededError
from gapdb.services.database import Database, DatabaseTarget

if TYPE_CHECKING:
    import pandas as pd


def fetch_sql_rows(query: str, db: DatabaseTarget = None) -> tuple[list[str], list[tuple[Any, ...]]]:
    """Return the column names and the rows of `query`, without importing pandas."""
    with _execute_query(query, db) as result:
        return [column[0] for column in result.description], result.fetchall()


@add_remedy_notes
def sql(query: str, *, db: DatabaseTarget = None) -> pd.DataFrame:
    """Run one read-only DuckDB query over the tables and views."""
    with _execute_query(query, db) as result:
        return result.df()


@contextmanager
def _execute_query(query: str, db: DatabaseTarget) -> Iterator[Any]:
    from gapdb.services.reporting.sql_query import execute_query

    try:
        with Database(db, create=False) as database, execute_query(database, query) as result:
            yield result
    except MemoryError as error:
        raise LimitExceededError("the query needs more memory than this machine has; narrow it") from error
