"""The flow that checks a source and stores it as a version."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from prefect import flow, get_run_logger

from gapdb.domain.checks import CheckResult
from gapdb.domain.runs import Version
from gapdb.flows.redaction import call_with_redaction
from gapdb.flows.session import FlowSession, open_session
from gapdb.flows.tasks import publish_table, run_as_task
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.refresh.item_refresh import ItemRefresh
from gapdb.services.refresh.options import RefreshRequest
from gapdb.services.refresh.refresher import Refresher
from gapdb.services.refresh.source_registration import ensure_registered
from gapdb.services.refresh.status import list_current_versions, list_version_check_results


class SourceFailedError(Exception):
    """Fails a flow run. Its message holds only the sources' names and causes."""


@flow(name="gapdb-ingest", flow_run_name="ingest {source}", persist_result=False)
def ingest_flow(source: str, accept: bool = False) -> dict[str, int]:
    """Check a source and store what has changed, without running any system.

    Args:
        source: A source as `gapdb status` shows it, or a public dataset, file or directory to register.
        accept: Store it although it fails a check.

    Returns:
        The current version number of each of its datasets.
    """
    with open_session() as session:
        if source in session.sources:
            versions = [call_with_redaction(lambda: _ingest_loaded_source(session, source))]
        else:
            refreshes = call_with_redaction(lambda: _ingest_registered_source(session, source, accept))
            if failures := [refresh.describe() for refresh in refreshes if refresh.has_failed]:
                raise SourceFailedError("\n".join(failures))
            versions = list_current_versions(session.database, {refresh.feed.dataset_id for refresh in refreshes})
    return {version.dataset: version.number for version in versions}


def _ingest_loaded_source(session: FlowSession, name: str) -> Version:
    pipeline = Pipeline(session.database, [session.sources[name]])
    version = session.sources[name] = run_as_task(f"check and import {name}", lambda: pipeline.ingest_source(0))
    get_run_logger().info("%s is stored as version %d of %s", name, version.number, version.dataset)
    _publish_check_results(name, list_version_check_results(session.database, version))
    return version


def _ingest_registered_source(session: FlowSession, source: str, accept: bool) -> list[ItemRefresh]:
    if session.refresher:
        source_attempts = session.refresher.ingest_named_source(source)
        session.open_attempts += source_attempts
    else:
        name = ensure_registered(session.database, source)
        request = RefreshRequest(accept=[name] if accept else ())
        refresher = Refresher(session.database, session.options, request, run_as_task)
        with refresher.lock_sources():
            source_attempts = refresher.ingest_named_source(name)
            for attempts in source_attempts:
                refresher.complete_source(attempts, None)
    refreshes = [refresh for attempts in source_attempts for refresh in attempts]
    for refresh in refreshes:
        (get_run_logger().warning if refresh.attempt.cause else get_run_logger().info)("%s", refresh.describe())
        _publish_check_results(refresh.feed.item, refresh.check_results)
    return refreshes


def _publish_check_results(name: str, results: list[CheckResult]) -> None:
    rows: list[dict[str, Any]] = [asdict(result) for result in results]
    publish_table("checks", PurePath(name).name, rows, f"The data checks on {name}")
