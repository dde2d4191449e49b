"""A flow for each step after ingestion, and one that takes sources through all of them."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from prefect import Flow, flow, get_run_logger
from prefect.runtime import flow_run

from gapdb.domain.runs import Run
from gapdb.domain.settings import Settings
from gapdb.flows.ingest import ingest_flow
from gapdb.flows.redaction import call_with_redaction
from gapdb.flows.session import FlowSession, open_session
from gapdb.flows.tasks import local_task, publish_table, worker_task
from gapdb.services.pipeline.batch_processing import STEPS, BatchTask, build_batch_request
from gapdb.services.pipeline.runner import Pipeline, RunPlan, find_dataset_version, track_step
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.refresh.metric_checks import load_run_metrics
from gapdb.services.refresh.source_registration import serialize_settings
from gapdb.util.console import pluralize

STEP_FLOW_NAMES = {
    "extract": "extraction",
    "fit": "fitting",
    "align": "alignment",
    "grade": "grading",
    "evaluate": "evaluation",
}
METRIC_COLUMNS = ("system", "metric", "split", "rater", "n", "value", "run_id")


@dataclass(frozen=True)
class StepParameters:
    """The parameters of every step flow."""

    dataset: str
    version: int | None = None
    systems: list[str] | None = None
    settings: dict[str, Any] | None = None
    refit: bool = False
    include_current_systems: bool = False


def _create_step_flow(step: str) -> Flow[..., list[Run]]:
    def run_step(
        dataset: str,
        version: int | None = None,
        systems: list[str] | None = None,
        settings: dict[str, Any] | None = None,
        refit: bool = False,
        include_current_systems: bool = False,
    ) -> list[Run]:
        """Run one step on a stored dataset, after any earlier step that has work left.

        Args:
            dataset: The dataset's name.
            version: The version number; by default the current one.
            systems: Systems' names, `module:Class` or predictions files; by default all that apply.
            settings: The settings that are not at their defaults.
            refit: Fit the predicate clusters again.
            include_current_systems: Also run each system that the views show for the dataset.
        """
        parameters = StepParameters(dataset, version, systems, settings, refit, include_current_systems)
        return call_with_redaction(lambda: _run_step(step, parameters))

    run_step.__name__ = run_step.__qualname__ = f"{STEP_FLOW_NAMES[step]}_flow"
    decorate = flow(name=f"gapdb-{STEP_FLOW_NAMES[step]}", flow_run_name=_format_step_run_name, persist_result=False)
    return decorate(run_step)


def _format_step_run_name() -> str:
    parameters = flow_run.get_parameters()
    version = f", version {parameters['version']}" if parameters.get("version") else ""
    return f"{str(flow_run.get_flow_name()).removeprefix('gapdb-')} of {parameters['dataset']}{version}"


STEP_FLOWS = {step: _create_step_flow(step) for step in STEPS}
extraction_flow, fitting_flow, alignment_flow, grading_flow, evaluation_flow = STEP_FLOWS.values()


@flow(
    name="gapdb-run",
    flow_run_name=lambda: f"run {', '.join(flow_run.get_parameters()['sources'])}",
    persist_result=False,
)
def run_flow(
    sources: list[str], systems: list[str] | None = None, settings: dict[str, Any] | None = None, refit: bool = False
) -> list[Run]:
    """Ingest sources, then run every step on their datasets.

    Args:
        sources: Registered sources, public datasets, files or directories.
        systems: Systems' names, `module:Class` or predictions files; by default all that apply.
        settings: The settings that are not at their defaults.
        refit: Fit the predicate clusters again.
    """
    with open_session():
        versions = dict.fromkeys(version for source in sources for version in ingest_flow(source).items())
        requests = [StepParameters(dataset, number, systems, settings, refit) for dataset, number in versions]
        return call_with_redaction(lambda: [run for parameters in requests for run in run_step_flows(parameters)])


def share_systems(session: FlowSession, pipeline: Pipeline) -> list[str]:
    """Make the systems of `pipeline` available to the flows, and return their names."""
    names = []
    for index, system in enumerate(pipeline.systems):
        names.append(f"{system.name} #{index + 1}" if system.name in names else system.name)
        session.systems[names[-1]] = system
    return names


def run_stored_pipeline(pipeline: Pipeline) -> list[Run]:
    """Run the step flows for a `pipeline` with one stored version and one set of settings."""
    version, [settings] = pipeline.ingest_source(0), pipeline.settings
    with open_session() as session:
        parameters = StepParameters(version.dataset, version.number, share_systems(session, pipeline))
        return run_step_flows(
            replace(
                parameters,
                settings=serialize_settings(settings),
                refit=pipeline.refit,
                include_current_systems=pipeline.include_current_systems,
            )
        )


def run_step_flows(parameters: StepParameters) -> list[Run]:
    with open_session() as session, _open_plan(session, parameters) as plan:
        _start_step_flows(session, plan, parameters, list(STEPS))
        return plan.load_runs()


@contextmanager
def _open_plan(session: FlowSession, parameters: StepParameters) -> Iterator[RunPlan]:
    """Yield the plan of an enclosing flow with the same parameters, or else a new one."""
    key = json.dumps(asdict(parameters), sort_keys=True, default=str)
    if key in session.plans:
        yield session.plans[key]
        return
    pipeline = Pipeline(
        session.database,
        [find_dataset_version(session.database, parameters.dataset, parameters.version)],
        [session.systems.get(name) or find_system(name) for name in parameters.systems or ()],
        [Settings().with_values(parameters.settings or {})],
        parameters.refit,
        parameters.include_current_systems,
    )
    with closing(pipeline.plan_runs()) as plan:
        session.plans[key] = plan
        try:
            yield plan
        finally:
            del session.plans[key]


def _start_step_flows(session: FlowSession, plan: RunPlan, parameters: StepParameters, steps: list[str]) -> None:
    """Run each of `steps` that has work as a subflow."""
    for step in steps:
        if plan.list_tasks(step):
            step_flow = STEP_FLOWS[step]
            if session.dask_runner:
                step_flow = step_flow.with_options(task_runner=session.dask_runner)
            step_flow(**asdict(parameters))


def _run_step(step: str, parameters: StepParameters) -> list[Run]:
    with open_session() as session:
        is_subflow = bool(session.plans)
        with _open_plan(session, parameters) as plan:
            _start_step_flows(session, plan, parameters, list(STEPS)[: list(STEPS).index(step)])
            tasks = plan.list_tasks(step)
            system_names = ", ".join(dict.fromkeys(run.system for run in plan.runs.values()))
            get_run_logger().info("%s of %s for %s", pluralize(len(tasks), "task"), step, system_names)
            use_dask = is_subflow and session.dask_runner is not None
            track_step(step, len(tasks), _run_tasks(plan, tasks, use_dask))
            plan.completed_steps.add(step)
            runs = plan.load_runs()
        if step == "evaluate":
            _publish_metrics(session, parameters.dataset, runs)
    return runs


def _run_tasks(plan: RunPlan, tasks: list[BatchTask], use_dask: bool) -> Iterator[object]:
    """Submit the portable tasks to Dask first, and run the others on this machine meanwhile."""
    futures = {
        task: worker_task.submit(task.name, build_batch_request(task.job), task.step, task.entry_ids)
        for task in tasks
        if use_dask and task.job.is_portable(task.step)
    }
    local_tasks = [task for task in tasks if task not in futures]
    yield from plan.workers.run_tasks(
        local_tasks, lambda task: local_task(task.name, partial(plan.workers.run_task, task))
    )
    yield from (future.result() for future in futures.values())


def _publish_metrics(session: FlowSession, dataset: str, runs: list[Run]) -> None:
    values = load_run_metrics(session.database, dataset, runs)
    for value in values:
        get_run_logger().info("%s: %.3f on %d answers", value.series, value.value, value.n)
    rows = [{column: getattr(value, column) for column in METRIC_COLUMNS} for value in values]
    publish_table("metrics", dataset, rows, f"The headline metrics of {dataset}")
