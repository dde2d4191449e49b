"""Read-only SQL: DuckDB over an in-memory copy of the columns and rows that a query reads."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal

import duckdb
from arro3.core import Table

from gapdb.domain.errors import InputError
from gapdb.services.reporting.sql_planning import DATA_DEPENDENT_OPTIMIZERS, plan_scans
from gapdb.store.arrow import RELATIONS, get_column_types, stream_arrow_batches
from gapdb.store.database import Database
from gapdb.util.duck import connect_sandboxed_duckdb

DUCKDB_TYPES = {
    bool: "BOOLEAN",
    bytes: "BLOB",
    datetime: "TIMESTAMP",
    Decimal: "DOUBLE",
    float: "DOUBLE",
    int: "BIGINT",
    str: "VARCHAR",
}
COMMENTS = r"(?is)(?:\s|--[^\n]*\n|/\*.*?\*/)*+"
EXPLAIN_PREFIX = re.compile(COMMENTS + r"EXPLAIN\b(?:\s*\((?:ANALY[SZ]E|FORMAT)\b[^()]*\)|\s+ANALY[SZ]E\b)?")
QUERY_PREFIX = re.compile(COMMENTS + r"(?:\(|(?:PIVOT|PIVOT_WIDER|SELECT|FROM|WITH|DESCRIBE|SUMMARIZE)\b)")


@contextmanager
def execute_query(database: Database, query: str, **duckdb_config: str | int) -> Iterator[duckdb.DuckDBPyConnection]:
    """Yield the result of `query`, to be fetched inside the block."""
    with connect_sandboxed_duckdb(
        ":memory:", files=False, disabled_optimizers=DATA_DEPENDENT_OPTIMIZERS, **duckdb_config
    ) as duck:
        try:
            explained = EXPLAIN_PREFIX.match(query)
            select_statement = query[explained.end() :] if explained else query
            _check_read_only(duck, select_statement)
            duck.execute(";".join(map(_build_create_statement, RELATIONS)))
            with database.begin_read() as connection:
                for relation, scan in plan_scans(duck, select_statement).items():
                    for batch in stream_arrow_batches(connection, relation, scan):
                        duck.register("batch", Table.from_batches([batch]))
                        duck.execute(f'INSERT INTO "{relation}" BY NAME FROM batch')
            duck.unregister("batch")
            yield duck.execute(query)
        except duckdb.InterruptException as error:
            raise KeyboardInterrupt from error
        except duckdb.OutOfMemoryException as error:
            raise MemoryError from error
        except (duckdb.Error, OSError) as error:
            raise InputError(str(error)) from error


def _check_read_only(duck: duckdb.DuckDBPyConnection, query: str) -> None:
    """A PIVOT expands to several statements. Whatever passes can change only the in-memory copy."""
    statement_types = [statement.type for statement in duck.extract_statements(query)]
    is_pivot = statement_types == [duckdb.StatementType.MULTI] and QUERY_PREFIX.match(query)
    if statement_types != [duckdb.StatementType.SELECT] and not is_pivot:
        raise InputError("only one query that reads can be run, such as SELECT * FROM gap_metrics")


def _build_create_statement(relation: str) -> str:
    columns = (f'"{name}" {DUCKDB_TYPES[column_type]}' for name, column_type in get_column_types(relation).items())
    return f'CREATE TABLE "{relation}" ({", ".join(columns)})'
