"""Lays out leaderboards and comparisons as titled tables, for the terminal, pages and notebooks."""

from typing import Any

from gapdb.domain.reports import Comparison, Leaderboard, OverallLeaderboard, Rows
from gapdb.exports.tables import format_cell


def build_leaderboard_table(board: Leaderboard) -> Rows:
    """Return the rows for display: each metric is text, followed by its interval."""
    has_published = any(row["published"] for row in board.rows)
    return [
        {"rank": row["rank"], "system": row["name"]}
        | {name: row[name] for name in (*board.keys, "n")}
        | {metric: _format_with_interval(row, metric) for metric in board.metrics}
        | ({"published": row["published"]} if has_published else {})
        | {"signature": row["signature"][:8] if row["run_id"] else ""}
        for row in board.rows
    ]


def flatten_leaderboards(boards: list[Leaderboard]) -> Rows:
    """Return the rows of all `boards` with the union of their columns, and numbers as numbers."""
    rows = [{"kind": board.kind, **row, "stale_reason": board.stale_reason} for board in boards for row in board.rows]
    names = dict.fromkeys(name for row in rows for name in row)
    return [{name: row.get(name) for name in names} for row in rows]


def build_comparison_tables(comparison: Comparison) -> dict[str, Rows]:
    return {
        "Differences (a minus b), with 95% intervals resampled by question": comparison.differences,
        "Paired t-tests over the questions": comparison.t_tests,
        "Where they differ most": comparison.answers,
    }


def build_overall_tables(board: OverallLeaderboard) -> dict[str, Rows]:
    """Columns that are empty for every row are left out."""
    return {
        "Mean over the datasets": drop_empty_columns(board.systems),
        "By dataset": drop_empty_columns(board.datasets),
    }


def drop_empty_columns(rows: Rows) -> Rows:
    names = [name for name in (rows[0] if rows else ()) if any(row[name] not in (None, "") for row in rows)]
    return [{name: row[name] for name in names} for row in rows]


def _format_with_interval(row: dict[str, Any], metric: str) -> str:
    low, high = row.get(f"{metric}_low"), row.get(f"{metric}_high")
    return format_cell(row[metric]) + ("" if low is None else f" [{low:.2f}, {high:.2f}]")
