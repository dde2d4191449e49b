"""`VIEWS`: every view by name, with its description and query.

Each migration recreates them in the database, so a change to any view needs a revision, even an empty one.
"""

from typing import Any

from sqlalchemy import Select

from gapdb.models import (
    analyst_views,
    current_runs,
    final_marks,
    metric_history,
    metric_views,
    operations_views,
    result_views,
    system_output_views,
    totals,
)

VIEWS: dict[str, tuple[str, Select[Any]]] = {
    **final_marks.VIEWS,
    **totals.VIEWS,
    **analyst_views.VIEWS,
    **metric_history.VIEWS,
    **current_runs.VIEWS,
    **result_views.VIEWS,
    **metric_views.VIEWS,
    **system_output_views.SYSTEM_OUTPUT_VIEWS,
    **operations_views.OPERATIONS_VIEWS,
}
