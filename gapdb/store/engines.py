"""Connections to SQLite and PostgreSQL, and the locks that serialize their writers.

Nothing but SQLite itself may open a live SQLite file in this process: closing that second handle
drops SQLite's locks, and committed rows are lost.
"""

import logging
import math
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from gapdb.domain.errors import ParameterError, StorageError

logger = logging.getLogger(__name__)


DatabaseTarget = str | os.PathLike[str] | URL | None
READ_TIMEOUT_MS, WRITE_RETRY_MS = 120_000, 100
WAIT_NOTICE_SECONDS = 10


def resolve_database_url(target: DatabaseTarget) -> URL:
    if isinstance(target, URL):
        return target
    name = os.fspath(target or os.environ.get("GAPDB_DB") or "gapdb.db")
    if "://" not in name:
        return URL.create("sqlite", database=str(Path(name).expanduser().absolute()))
    try:
        url = make_url(name.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        raise ParameterError("the database must be a file's path or a valid SQLAlchemy URL", parameter="db") from None
    if "@" in (url.host or ""):
        raise ParameterError("the database URL has an @ in its password; write that as %40")
    if url.get_backend_name() == "postgresql":
        return url.set(drivername="postgresql+psycopg")
    if not is_sqlite(url):
        raise ParameterError(f"gapdb runs on SQLite and PostgreSQL, not on {url.get_backend_name()}")
    if url.database in (None, "", ":memory:"):
        raise ParameterError("an in-memory database keeps nothing; give a file's path", parameter="db")
    return resolve_database_url(url.database)


def is_sqlite(url: URL) -> bool:
    return url.get_backend_name() == "sqlite"


def get_display_name(url: URL) -> str:
    """Return `url` for messages, without its password or its query parameters, which may also hold one."""
    return str(url.database) if is_sqlite(url) else str(url.set(drivername="postgresql", query={}))


def build_engine(url: URL, foreign_keys: bool = True, **options: Any) -> Engine:
    if is_sqlite(url):
        options["connect_args"] = {"timeout": READ_TIMEOUT_MS / 1000, "isolation_level": None}
    else:
        options |= {"pool_pre_ping": True, "connect_args": {"connect_timeout": url.query.get("connect_timeout", 10)}}
    engine = create_engine(url, hide_parameters=True, **options)

    @event.listens_for(engine, "connect")
    def configure_connection(driver_connection: Any, _: object) -> None:
        if is_sqlite(url):
            driver_connection.executescript(f"PRAGMA foreign_keys = {int(foreign_keys)}; PRAGMA cache_size = -128000")
            driver_connection.create_function("sqrt", 1, _compute_square_root, deterministic=True)

    event.listen(engine, "begin", _begin_transaction)
    return engine


def _compute_square_root(value: float | None) -> float | None:
    """The view `question_stats` needs it, and some builds of SQLite lack the math functions."""
    return None if value is None else math.sqrt(value)


def _begin_transaction(connection: Connection) -> None:
    """The option `lock_name` marks a writer. In PostgreSQL, writers with different non-empty names run concurrently."""
    lock_name = connection.get_execution_options().get("lock_name")
    if is_sqlite(connection.engine.url):
        execute_when_unlocked(connection, "BEGIN" if lock_name is None else "BEGIN IMMEDIATE")
    elif lock_name:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock_shared(hashtext('gapdb'))")
        connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:name))"), {"name": f"gapdb {lock_name}"})
    elif lock_name is not None:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('gapdb'))")


def execute_when_unlocked(connection: Connection, statement: str) -> None:
    """Execute `statement` once SQLite's write lock is free. There is no timeout; short retries let SIGINT through."""
    driver_connection: Any = connection.connection.driver_connection
    driver_connection.execute(f"PRAGMA busy_timeout = {WRITE_RETRY_MS}")
    notice_time = time.monotonic() + WAIT_NOTICE_SECONDS
    try:
        while True:
            try:
                driver_connection.execute(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            time.sleep(0.005)
            if time.monotonic() > notice_time:
                logger.info("Waiting for another program to finish writing to the database.")
                notice_time = float("inf")
    finally:
        driver_connection.execute(f"PRAGMA busy_timeout = {READ_TIMEOUT_MS}")


@contextmanager
def translate_driver_errors(engine: Engine) -> Iterator[None]:
    """Raise a driver error as StorageError, with only its first line, since the rest may quote a row."""
    driver: Any = engine.dialect.loaded_dbapi
    try:
        yield
    except (DBAPIError, driver.Error) as error:
        cause = getattr(error, "orig", error)
        operation, message = None, str(cause).partition("\n")[0]
        if isinstance(cause, driver.IntegrityError) and "foreign key" in message.lower():
            message, advice = "what this job was working on has been deleted meanwhile", "Run it again"
        elif any(marker in message for marker in ("is full", "No space", "disk I/O")):
            advice = "Make room on the disk and run the command again; what was stored before is safe"
        elif "malformed" in message:
            advice, operation = "Restore a backup into a new file", "restore"
        elif isinstance(cause, driver.OperationalError) and not is_sqlite(engine.url):
            advice = "Check the server and the URL, and run the command again; what was stored before is safe"
        else:
            advice = "Check the database, or use another"
        name = get_display_name(engine.url)
        raise StorageError(f"{name}: {message.rstrip('.')}. {advice}", operation=operation) from error
