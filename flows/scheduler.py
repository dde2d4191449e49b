"""Serves the deployments in a worker process. Importing this module does not import Prefect."""

import json
import logging
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from threading import Event

from gapdb.domain.errors import DependencyError, GapdbError
from gapdb.domain.schedules import Schedule
from gapdb.flows.server import ensure_prefect_server
from gapdb.flows.session import OPTIONS_VARIABLE
from gapdb.services.database import Database
from gapdb.services.refresh.options import RefreshOptions, RefreshRequest
from gapdb.services.refresh.refresher import check_refresh_options
from gapdb.services.refresh.source_registration import redact_request
from gapdb.util.hashing import compute_digest
from gapdb.util.paths import get_cache_directory
from gapdb.util.process_pool import ProcessPool, call_on_parent_exit
from gapdb.util.process_signals import interrupt_on_sigterm

logger = logging.getLogger(__name__)

SHUTDOWN_TIMEOUT_SECONDS = 8
"""The time that the scheduler gets to cancel its flow runs and pause its deployments."""


def run_schedule(database: Database, schedule: Schedule, options: RefreshOptions, request: RefreshRequest) -> None:
    """Refresh with `request` now, and then on `schedule` until Ctrl-C or SIGTERM."""
    with (
        suppress(KeyboardInterrupt),
        interrupt_on_sigterm(),
        _start_scheduler(database, schedule, options, request) as future,
    ):
        try:
            future.result()
        except BrokenExecutor:
            raise DependencyError("the scheduler's process was killed") from None


@contextmanager
def run_schedule_in_background(
    database: Database, schedule: Schedule | None, options: RefreshOptions
) -> Iterator[None]:
    """Refresh now and on `schedule` while the block runs. Without a schedule, only check `options`."""
    check_refresh_options(database, options)
    if schedule is None:
        yield
        return
    is_stopping = Event()

    def log_failure(future: Future[None]) -> None:
        if not is_stopping.is_set() and (error := future.exception()):
            cause = error if isinstance(error, GapdbError) else type(error).__name__
            logger.error("The schedule has stopped: %s", cause)

    with _start_scheduler(database, schedule, options, RefreshRequest()) as future:
        future.add_done_callback(log_failure)
        try:
            yield
        finally:
            is_stopping.set()


def get_state_directory(database: Database) -> Path:
    """Return where the private Prefect server keeps the records of `database`."""
    if database.is_sqlite:
        return Path(f"{database.name}.prefect")
    return get_cache_directory("prefect") / f"database-{compute_digest(database.name)[:8]}"


@contextmanager
def _start_scheduler(
    database: Database, schedule: Schedule, options: RefreshOptions, request: RefreshRequest
) -> Iterator[Future[None]]:
    """The secrets travel in the environment, which the process of each flow run inherits and Prefect never stores."""
    environment = {
        "GAPDB_DB": database.name if database.is_sqlite else database.url.render_as_string(hide_password=False),
        OPTIONS_VARIABLE: json.dumps(asdict(options)),
    }
    deployment_name = f"database-{compute_digest(database.name)[:8]}"
    pool = ProcessPool(1, environment=environment)
    try:
        yield pool.submit(_serve, get_state_directory(database), deployment_name, schedule, redact_request(request))
    finally:
        pool.close(grace_seconds=SHUTDOWN_TIMEOUT_SECONDS + 1)


def _serve(state_directory: Path, deployment_name: str, schedule: Schedule, request: RefreshRequest) -> None:
    """The scheduler's process. When its parent exits, it stops as on SIGTERM, and then its process group is killed."""
    has_stopped = Event()

    def stop_gracefully() -> None:
        if not has_stopped.is_set():
            os.kill(os.getpid(), signal.SIGTERM)
            has_stopped.wait(SHUTDOWN_TIMEOUT_SECONDS)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    call_on_parent_exit(stop_gracefully)
    try:
        with suppress(SystemExit), ensure_prefect_server(state_directory) as server:
            from gapdb.flows.deployments import serve_deployments

            password = f", with the password in {server.password_path}" if server.password_path else ""
            logger.info("Prefect's UI is at %s%s", server.ui_url, password)
            serve_deployments(deployment_name, schedule, request)
    finally:
        has_stopped.set()
