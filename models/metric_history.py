"""The view `metric_history`: one row per finished run and headline metric."""

from typing import Any

from sqlalchemy import Double, Select, Text, cast, literal, null, select, union_all

from gapdb.models.base import get_table
from gapdb.models.result_views import RATER_PROTOCOL, all_runs
from gapdb.models.results import GapScore, GradeScore, LabelScore

METRIC_NAMES: dict[Any, tuple[str, ...]] = {
    GapScore: ("precision", "recall", "f1", "balanced_accuracy"),
    GradeScore: ("pearson", "rmse", "qwk", "exact_agreement", "adjacent_agreement", "smd", "prmse"),
    LabelScore: ("macro_f1", "weighted_f1", "accuracy", "two_way_macro_f1"),
}


def _select_metric(model: Any, metric: str) -> Select[*tuple[Any, ...]]:
    columns = get_table(model).c
    query = select(
        columns.run_id,
        cast(literal(metric), Text).label("metric"),
        *(columns.get(name, cast(null(), Text)).label(name) for name in ("protocol", "split", "rater")),
        columns.n,
        columns[metric].label("value"),
        *(columns.get(f"{metric}_{bound}", cast(null(), Double)).label(bound) for bound in ("low", "high")),
    ).where(columns.subset == "all", columns[metric].is_not(None))
    return query.where(~columns.protocol.startswith(RATER_PROTOCOL)) if model is GradeScore else query


def _select_metric_history() -> Select[Any]:
    runs = all_runs.subquery()
    values = union_all(*(_select_metric(model, name) for model, names in METRIC_NAMES.items() for name in names))
    metrics = values.subquery()
    return (
        select(*runs.c["run_id", "dataset", "version", "system", "settings", "finished_at"], *list(metrics.c)[1:])
        .join_from(runs, metrics, metrics.c.run_id == runs.c.run_id)
        .where(runs.c.status == "finished")
    )


METRIC_HISTORY_QUERY = _select_metric_history()
VIEWS: dict[str, tuple[str, Select[Any]]] = {
    "metric_history": (
        "Each metric of every finished run, over all of its answers. `low` and `high` bound a 95% interval.",
        METRIC_HISTORY_QUERY,
    )
}
