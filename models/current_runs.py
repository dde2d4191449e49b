"""The one definition of "the current version" and "the current run". Views and Python both read these queries.

The run whose suggestions are a quiz's marks is `final_marks.marking_runs`.
"""

from typing import Any

from sqlalchemy import ColumnElement, Select, Subquery, func, or_, select
from sqlalchemy.orm import Mapped, mapped_column

from gapdb.domain.runs import DEFAULT_SETTINGS
from gapdb.models.base import Base, build_parent_key
from gapdb.models.corpus import Dataset, DatasetVersion
from gapdb.models.results import Run

SYSTEMS_WITHOUT_DEFAULTS = ("llm", "cascade")
"""They need a server's URL, so their current run is their latest at any settings."""


class RunReactivation(Base):
    """A finished run that was requested again after a later one, as when a predictions file is changed back."""

    __tablename__ = "run_reactivations"
    __table_args__ = ({"sqlite_autoincrement": True},)
    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int] = build_parent_key("runs")
    after_run_id: Mapped[int] = mapped_column(doc="The highest run id at the time. The run ranks just after it.")


def select_latest_runs(*conditions: ColumnElement[bool], partition_by: tuple[Any, ...] = ()) -> Subquery:
    """Return the latest finished run of each dataset, system and `partition_by` among those that meet `conditions`.

    Runs rank by version, then by when they were last requested. The columns are run_id, dataset, system, dataset_id,
    version_id and version.
    """
    recency = (
        Run.version_id.desc(),
        func.coalesce(RunReactivation.after_run_id, Run.id).desc(),
        func.coalesce(RunReactivation.id, 0).desc(),
    )
    partition = (Dataset.id, Run.system, *partition_by)
    ranked = (
        select(
            Run.id.label("run_id"),
            Dataset.name.label("dataset"),
            Run.system,
            DatasetVersion.dataset_id,
            Run.version_id,
            DatasetVersion.number.label("version"),
            func.row_number().over(partition_by=partition, order_by=recency).label("recency_rank"),
        )
        .join_from(Run, DatasetVersion, DatasetVersion.id == Run.version_id)
        .join(Dataset, Dataset.id == DatasetVersion.dataset_id)
        .outerjoin(RunReactivation, RunReactivation.run_id == Run.id)
        .where(Run.status == "finished", *conditions)
        .subquery()
    )
    return select(*list(ranked.c)[:-1]).where(ranked.c.recency_rank == 1).subquery()


current_version_ids = select(func.max(DatasetVersion.id)).group_by(DatasetVersion.dataset_id).correlate(None)
current_runs = select_latest_runs(or_(Run.settings == DEFAULT_SETTINGS, Run.system.in_(SYSTEMS_WITHOUT_DEFAULTS)))
"""One row per dataset and system: the run that metrics, leaderboards and prediction views show."""

VIEWS: dict[str, tuple[str, Select[Any]]] = {
    "current_runs": (
        "The latest finished run of each dataset and system at default settings. The result views show these.",
        select(current_runs),
    ),
}
