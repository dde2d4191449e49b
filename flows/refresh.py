"""The flow that refreshes the registered sources."""

import logging
from contextlib import suppress
from datetime import datetime

from prefect import flow, get_run_logger

from gapdb.domain.errors import StorageError
from gapdb.domain.runs import Run
from gapdb.domain.source_status import FAILURE_STATUSES
from gapdb.flows.ingest import SourceFailedError, ingest_flow
from gapdb.flows.pipeline import run_stored_pipeline
from gapdb.flows.redaction import RedactedError, call_with_redaction, restore_errors
from gapdb.flows.session import FlowSession, is_scheduled_process, open_session
from gapdb.flows.tasks import run_as_task
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.refresh.alerts import alert_on_database_failure
from gapdb.services.refresh.options import RefreshRequest
from gapdb.services.refresh.refresher import Refresher

logger = logging.getLogger(__name__)


@flow(
    name="gapdb-refresh", flow_run_name=lambda: f"refresh at {datetime.now():%Y-%m-%d %H:%M:%S}", persist_result=False
)
def refresh_flow(
    sources: list[str] | None = None, accept: list[str] | None = None, refit: list[str] | None = None
) -> None:
    """Bring the registered sources up to date, publish the snapshot and send the alerts.

    Args:
        sources: The sources to refresh, as `gapdb status` shows them; by default all.
        accept: The sources or files to store although they fail a check.
        refit: The sources whose predicate clusters are fitted again.
    """
    request = RefreshRequest(sources or (), accept or (), refit or ())
    with open_session() as session:
        try:
            failures = call_with_redaction(lambda: _refresh_sources(session, request))
        except RedactedError as error:
            if is_scheduled_process():  # no caller will report it
                cause = error.original if isinstance(error.original, StorageError) else error
                logger.error("The refresh failed: %s", cause)
            raise
    if failures:
        raise SourceFailedError("\n".join(failures))


def _refresh_sources(session: FlowSession, request: RefreshRequest) -> list[str]:
    """Return a description of each failed or stale attempt."""
    with alert_on_database_failure(session.target, session.options.notify):
        database = run_as_task("open the database", lambda: session.database)
        refresher, failures = Refresher(database, session.options, request, run_as_task), []
        with refresher.lock_sources() as registrations:
            session.refresher = refresher
            try:
                for name in dict.fromkeys(registration.display_name for registration in registrations.values()):
                    failures += _refresh_source(session, refresher, name)
            finally:
                session.refresher = None
            refresher.publish_and_notify()
    return failures


def _refresh_source(session: FlowSession, refresher: Refresher, name: str) -> list[str]:
    with suppress(SourceFailedError), restore_errors():  # the attempts hold the failures
        ingest_flow(name, accept=name in refresher.request.accept)
    failures = []
    while session.open_attempts:
        refresher.complete_source(refreshes := session.open_attempts.pop(0), _run_pipeline)
        for refresh in refreshes:
            (get_run_logger().warning if refresh.attempt.cause else get_run_logger().info)("%s", refresh.describe())
            if refresh.attempt.outcome in FAILURE_STATUSES:
                failures.append(refresh.describe())
    return failures


def _run_pipeline(pipeline: Pipeline) -> list[Run]:
    with restore_errors():
        return run_stored_pipeline(pipeline)
