"""Converts records to rows, and inserts rows in bulk."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, DateTime, Table, insert, select

from gapdb.models import Base
from gapdb.models.base import get_table
from gapdb.store.engines import is_sqlite
from gapdb.store.record_tables import RECORD_MODELS
from gapdb.util.iteration import split_chunks

ROWS_PER_BATCH = 20_000
PARENTS_PER_BATCH = 2_000


def get_record_table(record_type: type) -> Table:
    return get_table(RECORD_MODELS[record_type])


def get_field_names(record: Any) -> tuple[str, ...]:
    return tuple(record.__dataclass_fields__)


def build_row(record: Any, **keys: object) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__} | keys


def insert_rows(connection: Connection, model: type[Base] | Table, rows: Iterable[dict[str, Any]]) -> None:
    """Insert `rows`, which all have the same keys.

    A table without defaults or timestamps bypasses SQLAlchemy, which is two to five times as fast.
    """
    table = get_table(model)
    needs_conversion = any(column.default or isinstance(column.type, DateTime) for column in table.c)
    for chunk in split_chunks(rows, ROWS_PER_BATCH):
        if needs_conversion:
            connection.execute(insert(table), chunk)
            continue
        target = f"""{table.name} ("{'", "'.join(chunk[0])}")"""
        values = list(map(itemgetter(*chunk[0]), chunk))
        if is_sqlite(connection.engine.url):
            connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * len(chunk[0]))})", values)
            continue
        driver_connection: Any = connection.connection.driver_connection
        with driver_connection.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)


def refresh_statistics(connection: Connection, models: Iterable[type[Base] | Table]) -> None:
    """Run ANALYZE on PostgreSQL, whose planner underestimates unsampled rows and then picks quadratic joins."""
    if not is_sqlite(connection.engine.url):
        connection.exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {', '.join(get_table(model).name for model in models)}")


def insert_records(connection: Connection, records_by_parent: Iterable[tuple[dict[str, int], Sequence[Any]]]) -> None:
    """Insert each parent's records, with its key columns, numbering `position` from 0 in each table."""
    for chunk in split_chunks(records_by_parent, PARENTS_PER_BATCH):
        rows_by_type: dict[type, list[dict[str, Any]]] = {}
        for parent_keys, records in chunk:
            positions: Counter[type] = Counter()
            for record in records:
                record_type = type(record)
                row = build_row(record, position=positions[record_type], **parent_keys)
                rows_by_type.setdefault(record_type, []).append(row)
                positions[record_type] += 1
        for record_type, rows in rows_by_type.items():
            insert_rows(connection, get_record_table(record_type), rows)


def ensure_row_ids(
    connection: Connection,
    model: type[Base] | Table,
    scope: ColumnElement[bool],
    key_columns: tuple[str, ...],
    rows: list[dict[str, Any]],
) -> tuple[list[int], set[int]]:
    """Insert the `rows` whose `key_columns` match no row within `scope`. Return each row's id, and the new ids."""
    table = get_table(model)

    def load_ids() -> dict[Hashable, int]:
        query = select(table.c.id, *table.c[key_columns]).where(scope)
        return {tuple(row[1:]): row[0] for row in connection.execute(query)}

    existing_ids, keys = load_ids(), [tuple(row[column] for column in key_columns) for row in rows]
    new_rows = {key: row for key, row in zip(keys, rows, strict=True) if key not in existing_ids}
    insert_rows(connection, table, new_rows.values())
    ids = load_ids()
    return [ids[key] for key in keys], {row_id for key, row_id in ids.items() if key not in existing_ids}
