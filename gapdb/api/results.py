"""The functions that read results: leaderboard, compare, explain and report."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.errors import ParameterError
from gapdb.exports.files import check_output_path, write_text
from gapdb.services.database import Database, DatabaseTarget, get_database_path

if TYPE_CHECKING:
    from gapdb.domain.reports import Comparison, Explanation, OverallLeaderboard


@add_remedy_notes
def leaderboard(*datasets: str, db: DatabaseTarget = None) -> OverallLeaderboard:
    """Rank the systems by their mean over `datasets`, by default over those with two or more scored systems."""
    from gapdb.services.reporting.overall_leaderboard import build_overall_leaderboard

    with Database(db, create=False) as database:
        return build_overall_leaderboard(database, datasets)


@add_remedy_notes
def compare(
    *systems: str | int,
    dataset: str | None = None,
    subset: str | None = None,
    protocol: str | None = None,
    rater: str | None = None,
    split: str | None = None,
    seed: int = 0,
    db: DatabaseTarget = None,
) -> Comparison:
    """Compare every pair of `systems`, given as names or run ids, on each dataset that both were run on."""
    from gapdb.services.reporting.comparison import compare_systems

    scope = {"subset": subset, "protocol": protocol, "rater": rater, "split": split}
    filters = {name: value for name, value in scope.items() if value}
    with Database(db, create=False) as database:
        return compare_systems(database, [str(system) for system in systems], dataset, filters, seed)


@add_remedy_notes
def explain(
    answer_id: str,
    dataset: str | None = None,
    system: str | None = None,
    *,
    run: int | None = None,
    out: str | Path | None = None,
    force: bool = False,
    db: DatabaseTarget = None,
) -> Explanation:
    """Return the stored rows behind one answer's gaps and mark. With `out`, also draw them in that HTML file."""
    from gapdb.services.reporting.explanation import explain_answer

    if out:
        _check_page_path(Path(out), force, db)
    with Database(db, create=False) as database:
        explanation = explain_answer(database, answer_id, dataset, system, run)
    if out:
        from gapdb.exports.explanations import render_explanation

        write_text(Path(out), render_explanation(explanation))
    return explanation


@add_remedy_notes
def report(
    out: str | Path,
    *,
    everything: bool = False,
    force: bool = False,
    data: str | Path | None = None,
    db: DatabaseTarget = None,
) -> Path:
    """Write one HTML page on the finished runs. With none, or with `everything`, run the papers' datasets first."""
    from gapdb.api.runs import run
    from gapdb.services.reporting.reproduction import build_report_page, list_datasets_to_run

    _check_page_path(Path(out), force, db)
    with Database(db) as database:
        if datasets := list_datasets_to_run(database, everything):
            run(*datasets, data=data, db=db)
        write_text(Path(out), build_report_page(database, Path(data) if data else None))
    return Path(out)


def _check_page_path(path: Path, force: bool, db: DatabaseTarget) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ParameterError(f"{path}: the name must end in .html", parameter="out", example=f"{path.stem}.html")
    check_output_path(path, force, [get_database_path(db)])
