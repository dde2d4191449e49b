"""Deletes earlier versions and replaced runs. Teachers' marks and annotations belong to revisions, which are kept."""

from sqlalchemy import Connection, delete, exists, select, union

from gapdb.models.analysis import Analysis, Fit
from gapdb.models.corpus import DatasetVersion
from gapdb.models.current_runs import current_runs, select_latest_runs
from gapdb.models.final_marks import marking_runs
from gapdb.models.results import Run, RunAnalysis
from gapdb.store.analyses import MAX_BIND_PARAMETERS
from gapdb.util.iteration import split_chunks


def prune_dataset(connection: Connection, dataset_id: int, keep: int) -> tuple[int, int]:
    """Keep the newest `keep` versions and any that a view shows. Return the numbers of deleted versions and runs."""
    dataset_versions = select(DatasetVersion.id).filter_by(dataset_id=dataset_id)
    visible_ids = connection.scalars(union(select(current_runs.c.version_id), select(marking_runs.c.version_id))).all()
    older_ids = connection.scalars(dataset_versions.order_by(DatasetVersion.id.desc()).offset(keep))
    version_ids = sorted(set(older_ids) - set(visible_ids))
    latest_runs = select_latest_runs(partition_by=(Run.version_id, Run.settings))
    is_replaced = (
        Run.version_id.in_(dataset_versions) & (Run.status == "finished") & Run.id.not_in(select(latest_runs.c.run_id))
    )
    run_ids = connection.scalars(select(Run.id).where(is_replaced | Run.version_id.in_(version_ids))).all()
    analysis_ids: set[int] = set()
    for run_id in run_ids:
        analysis_ids.update(connection.scalars(select(RunAnalysis.analysis_id).filter_by(run_id=run_id)))
        connection.execute(delete(Run).filter_by(id=run_id))
    connection.execute(delete(DatasetVersion).where(DatasetVersion.id.in_(version_ids)))
    is_unreferenced = [~exists().where(column == Analysis.id) for column in (RunAnalysis.analysis_id, Fit.analysis_id)]
    for chunk in split_chunks(analysis_ids, MAX_BIND_PARAMETERS):
        connection.execute(delete(Analysis).where(Analysis.id.in_(chunk), *is_unreferenced))
    return len(version_ids), len(run_ids)
