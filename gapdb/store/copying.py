"""Copies a whole database into another, of either kind."""

from sqlalchemy import Connection, delete, func, select

from gapdb.domain.errors import ConfirmationRequiredError
from gapdb.models import Base
from gapdb.store.database import Database
from gapdb.store.rows import ROWS_PER_BATCH, insert_rows, refresh_statistics
from gapdb.util.console import show_progress

TABLES = Base.metadata.sorted_tables


def copy_rows(source: Database, target: Database, replace: bool) -> int:
    """Copy one snapshot of `source` into `target` in one transaction. Return the row count."""
    with (
        source.begin_read() as reader,
        target.begin_write() as writer,
        show_progress("Copying", len(TABLES)) as advance,
    ):
        if not replace and count_rows(writer):
            raise ConfirmationRequiredError(
                f"{target.name} holds data, and all of it would be replaced", parameter="force"
            )
        for table in reversed(TABLES):
            writer.execute(delete(table))
        for table in TABLES:
            rows = reader.execute(select(table), execution_options={"yield_per": ROWS_PER_BATCH}).mappings()
            insert_rows(writer, table, map(dict, rows))
            if not target.is_sqlite and "id" in table.c:
                highest_id = select(func.max(table.c.id)).scalar_subquery()
                writer.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), highest_id)))
            advance(1)
        refresh_statistics(writer, TABLES)
        return count_rows(writer)


def count_rows(connection: Connection) -> int:
    return sum(connection.scalar(select(func.count()).select_from(table)) or 0 for table in TABLES)
