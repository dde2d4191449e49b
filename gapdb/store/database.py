"""Opens the database, creating and migrating it as needed, and starts its transactions."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from gapdb.domain.errors import NotFoundError, ParameterError, StorageError
from gapdb.store.engines import (
    DatabaseTarget,
    build_engine,
    execute_when_unlocked,
    get_display_name,
    is_sqlite,
    resolve_database_url,
    translate_driver_errors,
)
from gapdb.store.migration import SCHEMA_REVISION, create_schema, migrate_database, read_schema_revision

logger = logging.getLogger(__name__)

MAX_OVERFLOW_CONNECTIONS = 45
"""With the 5 pooled connections, more than the web server has threads, so that no request times out in the pool."""


class Database:
    def __init__(self, target: DatabaseTarget = None, create: bool = True) -> None:
        """Without `create`, a missing file or an empty database raises NotFoundError and is left unchanged."""
        self.url = resolve_database_url(target)
        self.name, self.is_sqlite = get_display_name(self.url), is_sqlite(self.url)
        if self.is_sqlite:
            _ensure_file(Path(self.name), create)
        self.engine = build_engine(self.url, max_overflow=MAX_OVERFLOW_CONNECTIONS)
        with ExitStack() as cleanup:
            cleanup.callback(self.close)
            with self.begin_read() as connection:
                tables, revision = set(inspect(connection).get_table_names()), read_schema_revision(connection)
            if tables and not {"dataset_versions", "alembic_version"} <= tables:
                raise ParameterError(f"{self.name} is not a gapdb database", parameter="db")
            if not tables and not create:
                raise _build_missing_error(self.name)
            if not tables:
                create_schema(self.url)
            elif revision != SCHEMA_REVISION:
                migrate_database(self.url, revision)
            cleanup.pop_all()

    @contextmanager
    def begin_read(self) -> Iterator[Connection]:
        """Yield a connection that reads one consistent snapshot."""
        options = {} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        with translate_driver_errors(self.engine), self.engine.connect().execution_options(**options) as connection:
            yield connection

    @contextmanager
    def begin_write(self, lock_name: str = "") -> Iterator[Connection]:
        """Yield a connection in one transaction. Writers are serialized, so what it reads holds until it commits.

        On PostgreSQL, a writer with a `lock_name` waits only for those with the same name or none.
        """
        with (
            translate_driver_errors(self.engine),
            self.engine.connect() as connection,
            connection.execution_options(lock_name=lock_name).begin(),
        ):
            yield connection

    @contextmanager
    def lock_refresh(self) -> Iterator[None]:
        """Hold the refresh lock, which is exclusive across machines and is released if the process dies."""
        from filelock import FileLock, Timeout

        def try_acquire() -> bool:
            if not self.is_sqlite:
                return bool(lock_connection.scalar(text("SELECT pg_try_advisory_lock(hashtext('gapdb refresh'))")))
            with suppress(Timeout):
                stack.enter_context(FileLock(f"{Path(self.name).resolve()}.lock", timeout=0, mode=0o600))
                return True
            return False

        with ExitStack() as stack:
            with translate_driver_errors(self.engine):
                if not self.is_sqlite:
                    lock_connection = self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                    stack.callback(lock_connection.close)
                    stack.callback(lock_connection.invalidate)  # closing the session releases the lock
                if not try_acquire():
                    logger.info("Waiting for another refresh to finish.")
                    while not try_acquire():
                        time.sleep(0.2)
            yield

    def vacuum(self) -> None:
        """Reclaim the space of deleted rows. In SQLite, none of their text remains in the file or its log."""
        with translate_driver_errors(self.engine), self.engine.connect() as connection:
            if self.is_sqlite:
                execute_when_unlocked(connection, "VACUUM")
                connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
            else:
                connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM")

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _build_missing_error(name: str) -> NotFoundError:
    message = f"there is no database at {name}; mark a quiz or run a dataset first, or name another database"
    return NotFoundError(message, parameter="db")


def _ensure_file(path: Path, create: bool) -> None:
    """SQLite gives its side files the mode of the main one, which only the owner may read."""
    if not create and not path.exists():
        raise _build_missing_error(str(path))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise StorageError(f"cannot create {path}: {error.strerror}", parameter="db") from error
