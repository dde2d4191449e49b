"""Creates, finds, times and deletes runs."""

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from gapdb.domain.errors import NotFoundError
from gapdb.domain.runs import Run
from gapdb.models import results
from gapdb.models.base import get_utc_now
from gapdb.models.corpus import Dataset, DatasetVersion
from gapdb.models.current_runs import RunReactivation, current_runs, select_latest_runs
from gapdb.models.results import RunStep

MAX_ID = 2**31 - 1


def _load_runs(connection: Connection, *conditions: ColumnElement[bool], dataset_id: int | None = None) -> list[Run]:
    """Return the runs that meet `conditions`, oldest first."""
    model = results.Run
    query = (
        select(model.id, model.version_id, model.system, model.settings, model.signature, model.status, Dataset.name)
        .join_from(model, DatasetVersion, DatasetVersion.id == model.version_id)
        .join(Dataset, Dataset.id == DatasetVersion.dataset_id)
        .where(*conditions)
        .order_by(model.id)
    )
    if dataset_id is not None:
        query = query.where(Dataset.id == dataset_id)
    return [Run(*row) for row in connection.execute(query)]


def find_run(connection: Connection, version_id: int, signature: str) -> Run | None:
    matches = _load_runs(connection, results.Run.version_id == version_id, results.Run.signature == signature)
    return next(iter(matches), None)


def get_run(connection: Connection, run_id: int) -> Run:
    if not (0 < run_id <= MAX_ID and (matches := _load_runs(connection, results.Run.id == run_id))):
        raise NotFoundError(f"there is no run {run_id}", operation="runs")
    return matches[0]


def load_dataset_runs(connection: Connection, dataset_id: int) -> list[Run]:
    """Return the dataset's finished and unfinished runs, oldest first."""
    return _load_runs(connection, dataset_id=dataset_id)


def load_finished_runs(connection: Connection, dataset_id: int | None = None) -> list[Run]:
    return _load_runs(connection, results.Run.status == "finished", dataset_id=dataset_id)


def load_current_runs(connection: Connection, dataset_id: int | None = None) -> list[Run]:
    """Return the runs of the view `current_runs`."""
    return _load_runs(connection, results.Run.id.in_(select(current_runs.c.run_id)), dataset_id=dataset_id)


def load_latest_runs(connection: Connection, dataset_id: int | None = None) -> list[Run]:
    """Return the latest finished run of each system, at any settings."""
    return _load_runs(connection, results.Run.id.in_(select(select_latest_runs().c.run_id)), dataset_id=dataset_id)


def get_run_or_successor(connection: Connection, run: Run) -> Run:
    """Reload `run` or, if the web app has deleted it after marking again, return the run that replaced it."""
    successors = _load_runs(
        connection,
        results.Run.id >= run.id,
        results.Run.status == "finished",
        results.Run.version_id == run.version_id,
        results.Run.system == run.system,
        results.Run.settings == run.settings,
    )
    return successors[0] if successors else get_run(connection, run.id)


def start_run(
    connection: Connection, version_id: int, system: str, settings: str, signature: str, recipe: str | None
) -> Run:
    statement = insert(results.Run).values(
        version_id=version_id, system=system, settings=settings, signature=signature, recipe=recipe, status="started"
    )
    return get_run(connection, connection.execute(statement.returning(results.Run.id)).scalar_one())


def finish_run(connection: Connection, run_id: int) -> bool:
    """Return False if another process has already finished the run."""
    statement = update(results.Run).filter_by(id=run_id, status="started")
    return bool(connection.execute(statement.values(status="finished", finished_at=get_utc_now())).rowcount)


def is_superseded(connection: Connection, run: Run) -> bool:
    """Return whether `run` is finished and a later request of its system on its version outranks it."""
    latest = select_latest_runs(results.Run.version_id == run.version_id, results.Run.system == run.system)
    return run.status == "finished" and connection.scalar(select(latest.c.run_id)) != run.id


def reactivate_run(connection: Connection, run: Run) -> None:
    """Make a superseded `run` the latest of its system again. Call it whenever a finished run is reused."""
    if is_superseded(connection, run):
        columns = results.Run.id, RunReactivation.after_run_id
        highest_run_id = max(connection.scalar(select(func.max(column))) or 0 for column in columns)
        connection.execute(delete(RunReactivation).filter_by(run_id=run.id))
        connection.execute(insert(RunReactivation).values(run_id=run.id, after_run_id=highest_run_id))


def add_step_duration(connection: Connection, run_id: int, step: str, seconds: float) -> None:
    increment = update(RunStep).filter_by(run_id=run_id, step=step).values(seconds=RunStep.seconds + seconds)
    if not connection.execute(increment).rowcount:
        connection.execute(insert(RunStep).values(run_id=run_id, step=step, seconds=seconds))


def delete_run(connection: Connection, run_id: int) -> None:
    connection.execute(delete(results.Run).filter_by(id=get_run(connection, run_id).id))
