"""Reads Parquet files."""

import glob
from pathlib import Path

from gapdb.domain.errors import InputError
from gapdb.sources.limits import check_byte_count, check_cell_count
from gapdb.sources.tables.sheets import Sheet, build_sheet

SCAN = "FROM read_parquet(?, hive_partitioning = false)"


def read_parquet(path: Path) -> Sheet:
    import duckdb

    from gapdb.util.duck import connect_sandboxed_duckdb

    parameters = [glob.escape(str(path.absolute()))]
    try:
        with connect_sandboxed_duckdb(files=True) as connection:
            [(byte_count, cell_count)] = connection.execute(
                "SELECT sum(total_uncompressed_size), sum(num_values) FROM parquet_metadata(?)", parameters
            ).fetchall()
            check_byte_count(path, byte_count or 0)
            check_cell_count(path, cell_count or 0)
            # The metadata counts a dictionary-encoded value once, however many rows repeat it.
            [column_sizes] = connection.execute(
                f"SELECT sum(strlen(COLUMNS(*)::VARCHAR)) {SCAN}", parameters
            ).fetchall()
            check_byte_count(path, sum(filter(None, column_sizes)))
            table = connection.execute(SCAN, parameters)
            return build_sheet(path.name, [[column[0] for column in table.description], *table.fetchall()])
    except duckdb.Error as error:
        raise InputError(f"{path.name}: a damaged Parquet file ({error}); write it again") from error
