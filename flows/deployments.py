"""Registers each flow as a deployment, and runs their flow runs, each in its own process."""

import asyncio
import logging
from dataclasses import asdict
from typing import Any, cast
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import get_client
from prefect.client.schemas import filters
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy, StateType
from prefect.flow_engine import run_flow_in_subprocess
from prefect.runner import Runner
from prefect.schedules import Cron, Interval
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from gapdb.domain.schedules import Schedule
from gapdb.flows.ingest import ingest_flow
from gapdb.flows.pipeline import STEP_FLOWS, run_flow
from gapdb.flows.refresh import refresh_flow
from gapdb.flows.server import has_external_server
from gapdb.services.refresh.options import RefreshRequest

logger = logging.getLogger(__name__)

MAX_POLL_INTERVAL_SECONDS = 5
MAX_CONCURRENT_FLOW_RUNS = 2


def serve_deployments(name: str, schedule: Schedule, first_request: RefreshRequest) -> None:
    """Refresh once with `first_request`, then serve until SIGTERM. A refresh due during another is cancelled."""
    seconds = schedule.interval_seconds
    runner = Runner(
        query_seconds=min(MAX_POLL_INTERVAL_SECONDS, seconds or MAX_POLL_INTERVAL_SECONDS),
        prefetch_seconds=0,
        limit=MAX_CONCURRENT_FLOW_RUNS,
    )
    if not has_external_server():
        _crash_abandoned_flow_runs()
    process = run_flow_in_subprocess(refresh_flow, parameters=asdict(first_request))
    try:
        manual_flows: list[Flow[Any, Any]] = [ingest_flow, *STEP_FLOWS.values(), run_flow]
        for manual_flow in manual_flows:
            runner.add_flow(manual_flow, name=name, paused=False, entrypoint_type=EntrypointType.MODULE_PATH)
        process.join()
    finally:
        process.terminate()
        process.join()
    deployment_id = runner.add_flow(
        refresh_flow,
        name=name,
        paused=False,
        schedule=Interval(seconds) if seconds else Cron(str(schedule.cron), timezone=schedule.time_zone),
        concurrency_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    _release_concurrency_slot(cast(UUID, deployment_id))  # outside an event loop, add_flow is synchronous
    logger.info("Refreshing %s. Press Ctrl-C to stop.", schedule)
    asyncio.run(runner.start())


def _crash_abandoned_flow_runs() -> None:
    """End the flow runs that were in progress when the previous scheduler was killed."""
    state_types = filters.FlowRunFilterStateType(any_=[StateType.PENDING, StateType.RUNNING, StateType.CANCELLING])
    unfinished = filters.FlowRunFilter(state=filters.FlowRunFilterState(type=state_types))
    with get_client(sync_client=True) as client:
        for flow_run in client.read_flow_runs(flow_run_filter=unfinished):
            client.set_flow_run_state(flow_run.id, Crashed(message="gapdb stopped during this run."), force=True)


def _release_concurrency_slot(deployment_id: UUID) -> None:
    """A killed refresh keeps its slot, and Prefect would then cancel every later one."""
    with get_client(sync_client=True) as client:
        limit = client.read_deployment(deployment_id).global_concurrency_limit
        if limit and limit.active_slots:
            client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))
