"""Starts flows for the interfaces. Importing this module does not import Prefect."""

from contextlib import suppress
from dataclasses import asdict

from gapdb.domain.runs import Run, Version
from gapdb.flows.redaction import restore_errors
from gapdb.flows.server import ensure_prefect_server, has_external_server
from gapdb.flows.session import open_session
from gapdb.services.database import Database
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.refresh.options import RefreshOptions, RefreshRequest
from gapdb.services.refresh.refresher import Refresher
from gapdb.services.refresh.source_registration import redact_request, serialize_settings


def run_pipeline_flows(pipeline: Pipeline, dask: str | None = None) -> list[Run]:
    """Run `pipeline` as the flow `gapdb-run`, and fill its `versions`."""
    with (
        ensure_prefect_server(concurrent_task=pipeline.preload_dependencies),
        open_session(pipeline.database.url, RefreshOptions(dask=dask)) as session,
        restore_errors(),
    ):
        from gapdb.flows.pipeline import run_flow, share_systems

        for index, source in enumerate(pipeline.sources):
            name = source.dataset if isinstance(source, Version) else source.name
            session.sources[f"{name} #{index + 1}" if name in session.sources else name] = source
        runs = []
        for settings in pipeline.settings:
            system_names = share_systems(session, pipeline)
            runs += run_flow(list(session.sources), system_names, serialize_settings(settings), pipeline.refit)
        versions = (source for source in session.sources.values() if isinstance(source, Version))
        pipeline.versions.update(enumerate(versions))
        return runs


def refresh_once(database: Database, options: RefreshOptions, request: RefreshRequest) -> None:
    """Refresh as a flow if Dask needs one or the user's own Prefect server will keep its records, else directly."""
    if not options.dask and not has_external_server():
        Refresher(database, options, request).refresh_all()
        return
    with ensure_prefect_server(), open_session(database.url, options), restore_errors():
        from gapdb.flows.ingest import SourceFailedError
        from gapdb.flows.refresh import refresh_flow

        with suppress(SourceFailedError):  # the statuses hold the failures
            refresh_flow(**asdict(redact_request(request)))
