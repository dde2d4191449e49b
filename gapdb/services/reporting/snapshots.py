"""Publishes one consistent state of every table and view, for BI tools and DuckDB's own client."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from arro3.core import RecordBatch
from sqlalchemy import Connection

from gapdb.domain.errors import ParameterError
from gapdb.exports.files import check_output_path
from gapdb.exports.snapshots import is_replaceable, write_duckdb_snapshot, write_parquet_snapshot
from gapdb.metrics.sql_files import load_snapshot_views
from gapdb.services.reporting.snapshot_anonymization import Anonymizer
from gapdb.store.arrow import RELATIONS, stream_arrow_batches
from gapdb.store.database import Database

logger = logging.getLogger(__name__)

DUCKDB_SUFFIXES = (".duckdb", ".ddb", ".db")
OMITTED_RELATIONS = ("parses",)
"""Compressed parses are of no use to a BI tool."""


def check_snapshot_path(database: Database, path: Path, snapshot_format: str | None = None, force: bool = False) -> str:
    """Return the format, "duckdb" or "parquet". Refuse a `path` that holds anything but a snapshot, unless `force`."""
    snapshot_format = snapshot_format or ("duckdb" if path.suffix.lower() in DUCKDB_SUFFIXES else "parquet")
    check_output_path(path, force=True, input_paths=[database.name if database.is_sqlite else None])
    if path.exists() and path.is_dir() != (snapshot_format == "parquet"):
        expected = "a directory of Parquet files" if snapshot_format == "parquet" else "a DuckDB file"
        raise ParameterError(f"{path} exists and is not {expected}; choose another path")
    if not force and not is_replaceable(path):
        raise ParameterError(f"{path} holds data that is not part of a gapdb snapshot; move it, or choose another path")
    return snapshot_format


def publish_snapshot(
    database: Database, path: Path, *, snapshot_format: str | None = None, anonymous: bool = False, force: bool = False
) -> None:
    """Replace the snapshot at `path`. By default its suffix selects the format. `anonymous` omits names and texts."""
    path = path.expanduser().resolve()
    snapshot_format = check_snapshot_path(database, path, snapshot_format, force)
    write_snapshot = write_duckdb_snapshot if snapshot_format == "duckdb" else write_parquet_snapshot
    with database.begin_read() as connection:
        write_snapshot(path, _stream_relations(connection, anonymous), load_snapshot_views())
    logger.info("Wrote %s. It holds %s.", path, "no names or texts" if anonymous else "students' names and answers")


def _stream_relations(connection: Connection, anonymous: bool) -> Iterator[tuple[str, Iterable[RecordBatch]]]:
    anonymizer = Anonymizer()
    for name in RELATIONS:
        if name not in OMITTED_RELATIONS:
            batches = stream_arrow_batches(connection, name)
            yield name, map(partial(anonymizer.anonymize_batch, name), batches) if anonymous else batches
