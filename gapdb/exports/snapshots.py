"""Writes relations as one DuckDB file or as a directory of Parquet files, and replaces either atomically."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from arro3.core import RecordBatch, Table

from gapdb.domain.errors import StorageError
from gapdb.exports.files import write_atomically
from gapdb.util.duck import connect_sandboxed_duckdb
from gapdb.util.version import VERSION

MANIFEST = "snapshot_manifest"
"""The table that lists a snapshot's tables. It also identifies a file or directory as a snapshot."""
AT_FDCWD, RENAME_EXCHANGE = -100, 2

Relations = Iterable[tuple[str, Iterable[RecordBatch]]]
"""Each table's name and batches. A name may repeat, which appends to the table."""


def write_duckdb_snapshot(path: Path, relations: Relations, derived_tables: Mapping[str, str]) -> None:
    """Replace `path`. `derived_tables` maps further table names to their queries over `relations`."""
    with write_atomically(path) as temporary_path:
        with _build_database(temporary_path, relations, derived_tables) as duck:
            duck.execute("CHECKPOINT")
        # A client that changed the previous file leaves a log, which DuckDB would replay into the new one.
        Path(f"{path}.wal").unlink(missing_ok=True)


def write_parquet_snapshot(directory: Path, relations: Relations, derived_tables: Mapping[str, str]) -> None:
    """Replace `directory` as a whole or, if it holds files that are not a snapshot's, file by file."""
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory.parent, prefix=".gapdb-") as temporary_directory:
            (staging_directory := Path(temporary_directory, "tables")).mkdir(mode=0o700)
            with _build_database(Path(temporary_directory, "staging.duckdb"), relations, derived_tables) as duck:
                for (name,) in duck.execute("SHOW TABLES").fetchall():
                    duck.table(f"main.{name}").write_parquet(str(file := staging_directory / f"{name}.parquet"))
                    file.chmod(0o600)
            if not directory.exists():
                staging_directory.rename(directory)
            elif is_replaceable(directory) and not directory.samefile(Path.cwd()):
                shutil.copymode(directory, staging_directory)
                _exchange_directories(staging_directory, directory)
            else:
                for file in staging_directory.iterdir():
                    file.replace(directory / file.name)
    except OSError as error:
        raise StorageError(f"cannot write {directory}: {error.strerror}") from error


def is_replaceable(path: Path) -> bool:
    """Return whether `path` is absent, an empty directory, or a snapshot that holds nothing else."""
    if not path.exists():
        return True
    try:
        if path.is_dir():
            names = {file.name for file in path.iterdir()} - {".DS_Store", "Thumbs.db"}
            with connect_sandboxed_duckdb(files=True) as duck:
                manifest = names and duck.read_parquet(str(path / f"{MANIFEST}.parquet")).select("name").fetchall()
            return names <= {f"{name}.parquet" for (name,) in manifest or ()}
        try:
            return _holds_only_snapshot_tables(path)
        except (duckdb.IOException, duckdb.ConnectionException):  # an open client locks the file, but not a copy
            with tempfile.TemporaryDirectory() as temporary_directory:
                return _holds_only_snapshot_tables(Path(shutil.copy(path, temporary_directory)))
    except duckdb.Error:
        return False


def _holds_only_snapshot_tables(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(12)[8:] != b"DUCK":
            return False
    with connect_sandboxed_duckdb(path, access_mode="READ_ONLY") as duck:
        return not duck.execute(f"SELECT table_name FROM duckdb_tables() EXCEPT SELECT name FROM {MANIFEST}").fetchall()


@contextmanager
def _build_database(
    path: Path, relations: Relations, derived_tables: Mapping[str, str]
) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        # The oldest storage format, so that every DuckDB client from 1.0 on opens the file.
        with connect_sandboxed_duckdb(path.absolute(), files=True, storage_compatibility_version="v1.0.0") as duck:
            duck.begin()
            for name, batches in relations:
                for batch in batches:
                    duck.register("batch", Table.from_batches([batch]))
                    duck.execute(f'CREATE TABLE IF NOT EXISTS "{name}" AS FROM batch LIMIT 0')
                    if batch.num_rows:
                        duck.execute(f'INSERT INTO "{name}" FROM batch')
            duck.unregister("batch")
            for name, query in derived_tables.items():
                duck.execute(f'CREATE TABLE "{name}" AS {query}')
            names = [name for (name,) in duck.execute("SHOW TABLES").fetchall()]
            duck.execute(
                f"""CREATE TABLE {MANIFEST} AS
                SELECT unnest(?) AS name, make_timestamp(epoch_us(now())) AS published_at, ? AS gapdb_version""",
                [[*names, MANIFEST], VERSION],
            )
            duck.commit()
            yield duck
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise StorageError(f"cannot write the snapshot: {error}") from error


def _exchange_directories(source: Path, target: Path) -> None:
    """Swap two directories in one system call or, where the file system has none, in two renames."""
    paths = os.fsencode(source), os.fsencode(target)
    with suppress(AttributeError):  # the C library lacks the function
        if sys.platform == "linux":
            if ctypes.CDLL(None).renameat2(AT_FDCWD, paths[0], AT_FDCWD, paths[1], RENAME_EXCHANGE) == 0:
                return
        elif sys.platform == "darwin" and ctypes.CDLL(None).renamex_np(*paths, RENAME_EXCHANGE) == 0:
            return
    previous = target.rename(source.with_name("previous"))
    try:
        source.rename(target)
    except BaseException:
        previous.rename(target)
        raise
