"""Renders the report on both papers, and the page of a sweep."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from gapdb.domain.reports import Leaderboard, Reproduction
from gapdb.domain.runs import Run
from gapdb.exports.pages import render_template


def render_report(reproduction: Reproduction, boards: list[Leaderboard], runs: list[Run]) -> str:
    rows = [{"run": run.id, "dataset": run.dataset, "system": run.system, "signature": run.signature} for run in runs]
    return render_template("report.html", papers=reproduction, boards=boards, runs=rows)


def render_sweep(setting: str, results: Sequence[tuple[Any, list[Leaderboard]]]) -> str:
    """`results` holds each value of `setting` with its leaderboards. Non-numeric values are plotted by position."""
    is_numeric = all(type(value) in (int, float) for value, _ in results)
    series: dict[tuple[str, str], dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    tables = defaultdict(list)
    for position, (value, boards) in enumerate(results, 1):
        for board in boards:
            chart_key = board.title, board.ranked_by
            for row in (row for row in board.rows if row["run_id"]):
                label = " ".join([row["system"], *(row[key] for key in board.keys)])
                metrics = {metric: row[metric] for metric in board.metrics}
                tables[chart_key].append({setting: str(value), "system": label, **metrics})
                if row[board.ranked_by] is not None:
                    series[chart_key][label].append((value if is_numeric else position, row[board.ranked_by]))
    curves = [
        (*chart_key, [(label, sorted(points)) for label, points in series[chart_key].items()], rows)
        for chart_key, rows in tables.items()
    ]
    axis_title = setting if is_numeric else f"{setting}, in the order of the table"
    return render_template("sweep.html", setting=setting, axis_title=axis_title, curves=curves)
