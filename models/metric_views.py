"""Views of the current runs' review curves and fairness statistics."""

from typing import Any

from sqlalchemy import Select

from gapdb.models.result_views import select_run_rows
from gapdb.models.results import FairnessScore, ReviewCurvePoint

VIEWS: dict[str, tuple[str, Select[Any]]] = {
    "review_metrics": (
        "The error that is left after each share of the answers is reviewed.",
        select_run_rows(ReviewCurvePoint),
    ),
    "fairness_metrics": ("RSMTool's fairness statistics for each group column.", select_run_rows(FairnessScore)),
}
