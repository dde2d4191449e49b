"""Copies tables and views into Arrow, through which DuckDB reads the store."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arro3.core import RecordBatch
from sqlalchemy import Connection, Select, and_, or_, select, true

from gapdb.models import Base
from gapdb.models.base import get_table
from gapdb.models.sources import Registration
from gapdb.models.tokens import ApiToken
from gapdb.models.views import VIEWS
from gapdb.store.engines import is_sqlite
from gapdb.store.rows import ROWS_PER_BATCH
from gapdb.util.duck import build_arrow_batch

CREDENTIAL_TABLES = (get_table(Registration), get_table(ApiToken))
RELATIONS: dict[str, Select[Any]] = {name: query for name, (_, query) in VIEWS.items()}
RELATIONS |= {name: select(table) for name, table in Base.metadata.tables.items() if table not in CREDENTIAL_TABLES}


@dataclass(frozen=True)
class Scan:
    """The part of a relation that a query reads."""

    columns: Collection[str]
    filters: Sequence[Mapping[str, Collection[str | int]]] = ({},)
    """A row is read if it meets any of these mappings from column name to allowed values."""
    row_limit: int | None = None


def get_column_types(relation: str) -> dict[str, type]:
    return {column.name: column.type.python_type for column in RELATIONS[relation].selected_columns}


def stream_arrow_batches(connection: Connection, relation: str, scan: Scan | None = None) -> Iterator[RecordBatch]:
    """Yield the rows and columns of `relation` that `scan` selects, by default all. The first batch is empty."""
    column_types, query = get_column_types(relation), RELATIONS[relation]
    if scan:
        column_types = {name: column_type for name, column_type in column_types.items() if name in scan.columns}
        source = query.subquery()
        conditions = [
            and_(true(), *(source.c[name].in_(values) for name, values in allowed_values.items()))
            for allowed_values in scan.filters
        ]
        query = select(*source.c[*column_types]).where(or_(*conditions)).limit(scan.row_limit)
    yield build_arrow_batch(column_types, ())
    # Reading SQLite's cursor directly is three times as fast. PostgreSQL needs a server-side cursor to stream.
    is_streamed = not is_sqlite(connection.engine.url)
    with connection.execute(query, execution_options={"stream_results": is_streamed}) as result:
        cursor: Any = result if is_streamed else result.cursor
        while rows := cursor.fetchmany(ROWS_PER_BATCH):
            yield build_arrow_batch(column_types, rows)
