"""Reads the headline metrics that a refresh watches and the operations page plots."""

from dataclasses import dataclass, fields

from sqlalchemy import Connection, func, select, true

from gapdb.domain.runs import DEFAULT_SETTINGS
from gapdb.models.metric_history import METRIC_HISTORY_QUERY

HEADLINE_METRICS = ("pearson", "rmse", "f1", "macro_f1")
HEADLINE_PROTOCOLS = ("", "unseen")


@dataclass(frozen=True)
class MetricValue:
    run_id: int
    dataset: str
    version: int
    system: str
    settings: str
    metric: str
    split: str | None
    rater: str | None
    n: int
    value: float

    @property
    def series(self) -> str:
        """Identifies the values that are comparable across a dataset's runs."""
        qualifiers = f" against {self.rater}" if self.rater else f" on {self.split}" if self.split else ""
        settings = "" if self.settings == DEFAULT_SETTINGS else f" with {self.settings}"
        return f"{self.system} {self.metric}{qualifiers}{settings}"


def load_headline_metrics(connection: Connection, dataset: str, run_ids: list[int] | None = None) -> list[MetricValue]:
    """Return the values of `run_ids`, or of all the dataset's finished runs, oldest first."""
    history = METRIC_HISTORY_QUERY.subquery()
    query = select(*(history.c[field.name] for field in fields(MetricValue))).where(
        history.c.dataset == dataset,
        history.c.metric.in_(HEADLINE_METRICS),
        func.coalesce(history.c.protocol, "").in_(HEADLINE_PROTOCOLS),
        true() if run_ids is None else history.c.run_id.in_(run_ids),
    )
    return [MetricValue(*row) for row in connection.execute(query.order_by(history.c.run_id, history.c.metric.desc()))]
