"""Sandboxed DuckDB connections, and the Arrow batches that feed them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
from arro3.core import Array, DataType, Field, RecordBatch, Schema

SANDBOX_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
}
ARROW_TYPES = {
    bool: DataType.bool(),
    bytes: DataType.binary(),
    datetime: DataType.timestamp("us"),
    Decimal: DataType.float64(),
    float: DataType.float64(),
    int: DataType.int64(),
    str: DataType.string(),
}


def connect_sandboxed_duckdb(
    file: Path | str = ":memory:", *, files: bool = False, **config: str | int
) -> duckdb.DuckDBPyConnection:
    """Connect with no extensions, locked settings and, unless `files` is set, no access to files or the network."""
    connection = duckdb.connect(file, config=SANDBOX_CONFIG | {"enable_external_access": files} | config)
    # In a Jupyter kernel without ipywidgets the progress bar is already off, and any SET of it raises an error.
    if connection.execute("SELECT current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("SET enable_progress_bar = false")
    connection.execute("SET lock_configuration = true")
    return connection


def build_arrow_batch(columns: Mapping[str, type], rows: Iterable[Sequence[Any]]) -> RecordBatch:
    """Return `rows` as a batch. `columns` maps each column's name to its Python type."""
    column_values = list(zip(*rows, strict=True)) or [()] * len(columns)
    arrays = list(map(_build_array, column_values, columns.values()))
    schema = Schema([Field(name, ARROW_TYPES[python_type]) for name, python_type in columns.items()])
    return RecordBatch.from_arrays(arrays, schema=schema)


def _build_array(values: Sequence[Any], python_type: type) -> Array:
    """SQLite's driver returns booleans as integers and timestamps as text, so Arrow casts both."""
    if python_type is datetime:
        return Array([value and str(value) for value in values], ARROW_TYPES[str]).cast(ARROW_TYPES[datetime])
    if python_type is bool:
        return Array(values, ARROW_TYPES[int]).cast(ARROW_TYPES[bool])
    return Array(values, ARROW_TYPES[python_type])
