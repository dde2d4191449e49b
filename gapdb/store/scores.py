"""The stored metrics of runs."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import Connection, func, select

from gapdb.domain.reports import Rows
from gapdb.models import results
from gapdb.models.base import get_table
from gapdb.models.corpus import Entry
from gapdb.models.result_views import all_runs
from gapdb.models.results import GapMatch, RunAnalysis, RunEvaluation, RunStep
from gapdb.models.review import TeacherMark
from gapdb.store.rows import insert_rows

SCORE_MODELS: dict[str, type[results.RunRow]] = {
    model.__tablename__: model
    for model in (
        results.GapMatch,
        results.GapScore,
        results.GradeScore,
        results.LabelScore,
        results.GradeCell,
        results.LabelCell,
        results.ReviewCurvePoint,
        results.FairnessScore,
    )
}
"""By table name, which is also the name of the .sql file that computes the table."""


def save_scores(connection: Connection, run_id: int, tables: Mapping[str, Rows], teacher_marks_digest: str) -> None:
    insert_rows(connection, RunEvaluation, [{"run_id": run_id, "teacher_marks_digest": teacher_marks_digest}])
    for name, rows in tables.items():
        insert_rows(connection, SCORE_MODELS[name], (row | {"run_id": run_id} for row in rows))


def load_scores(
    connection: Connection, table_name: str, run_ids: Iterable[int], filters: Mapping[str, str] | None = None
) -> Rows:
    """Return the rows of `run_ids`, each with its run's dataset, version, system, settings and signature.

    Keys of `filters` that are not columns of the table are ignored.
    """
    runs, scores = all_runs.subquery(), get_table(SCORE_MODELS[table_name])
    query = (
        select(*runs.c["dataset", "version", "system", "settings", "signature"], scores)
        .join_from(scores, runs, runs.c.run_id == scores.c.run_id)
        .where(scores.c.run_id.in_(list(run_ids)))
        .where(*(scores.c[name] == value for name, value in (filters or {}).items() if name in scores.c))
    )
    for key in scores.primary_key:
        # Subsets sort by length first, so that assignment 2 precedes 10.
        query = query.order_by(func.length(key), key) if key.name == "subset" else query.order_by(key)
    return [dict(row) for row in connection.execute(query).mappings()]


def load_gap_matches(connection: Connection, run_id: int) -> Rows:
    return [dict(row) for row in connection.execute(select(get_table(GapMatch)).filter_by(run_id=run_id)).mappings()]


def load_teacher_marks_digests(connection: Connection, run_ids: Collection[int]) -> dict[int, str]:
    """Return the digests by run id. Runs that were scored before schema 0010 have none."""
    query = select(RunEvaluation.run_id, RunEvaluation.teacher_marks_digest).where(RunEvaluation.run_id.in_(run_ids))
    return dict(connection.execute(query).all())


def load_reviewed_entry_ids(connection: Connection, version_id: int) -> list[int]:
    """Return the entries whose revision has any decision of the teacher, whether or not it still counts."""
    query = select(Entry.id).where(
        Entry.version_id == version_id, Entry.revision_id.in_(select(TeacherMark.revision_id))
    )
    return list(connection.scalars(query))


def load_step_durations(connection: Connection, run_ids: Collection[int]) -> dict[tuple[int, str], float]:
    """Return seconds by run id and step."""
    query = select(RunStep.run_id, RunStep.step, RunStep.seconds).where(RunStep.run_id.in_(run_ids))
    return {(run_id, step): seconds for run_id, step, seconds in connection.execute(query)}


def load_first_analysis_ids(connection: Connection, run_ids: Collection[int]) -> dict[tuple[int, str], int]:
    """Return the lowest analysis id by run id and role. Runs with the same one reused each other's analyses."""
    query = (
        select(RunAnalysis.run_id, RunAnalysis.role, func.min(RunAnalysis.analysis_id))
        .where(RunAnalysis.run_id.in_(run_ids))
        .group_by(RunAnalysis.run_id, RunAnalysis.role)
    )
    return {(run_id, role): analysis_id for run_id, role, analysis_id in connection.execute(query)}
