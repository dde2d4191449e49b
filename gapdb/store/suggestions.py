"""Saves and loads a run's suggestions: grades, gaps, details and the links to their analyses."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection, Select, Table, select

from gapdb.domain.errors import ConflictError
from gapdb.domain.suggestions import Grade
from gapdb.models import results
from gapdb.models.base import get_table
from gapdb.store.analyses import MAX_BIND_PARAMETERS, load_analysis_ids, load_records
from gapdb.store.rows import build_row, get_field_names, get_record_table, insert_records, insert_rows

Record = TypeVar("Record")


def save_suggestions(
    connection: Connection,
    run_id: int,
    dataset_id: int,
    grades: Sequence[Grade],
    records: Mapping[int, Sequence[Any]],
    analyses: Mapping[int, Mapping[str, str]],
) -> None:
    """Insert `grades`, and by entry id its `records` (gaps and details) and `analyses` (digests by role).

    Entries that another process has graded meanwhile are skipped.
    """
    graded_ids = load_graded_entry_ids(connection, run_id, {grade.entry_id for grade in grades})
    grade_rows = (build_row(grade, run_id=run_id) for grade in grades if grade.entry_id not in graded_ids)
    insert_rows(connection, results.Grade, grade_rows)
    records_by_entry = (
        ({"run_id": run_id, "entry_id": entry_id}, entry_records)
        for entry_id, entry_records in records.items()
        if entry_id not in graded_ids
    )
    insert_records(connection, records_by_entry)
    links = [
        (entry_id, role, digest)
        for entry_id, digests in analyses.items()
        if entry_id not in graded_ids
        for role, digest in digests.items()
    ]
    analysis_ids = load_analysis_ids(connection, dataset_id, {digest for _, _, digest in links})
    if any(digest not in analysis_ids for _, _, digest in links):
        raise ConflictError("stored work was pruned or deleted while this job ran; run it again")
    link_rows = (
        {"run_id": run_id, "entry_id": entry_id, "role": role, "analysis_id": analysis_ids[digest]}
        for entry_id, role, digest in links
    )
    insert_rows(connection, results.RunAnalysis, link_rows)


def load_graded_entry_ids(connection: Connection, run_id: int, entry_ids: Collection[int] | None = None) -> set[int]:
    """Return the ids of the entries that the run has graded: all, or at least those among `entry_ids`."""
    query = _filter_entries(select(results.Grade.entry_id), get_table(results.Grade), run_id, entry_ids)
    return set(connection.scalars(query))


def load_results(
    connection: Connection, run_id: int, record_type: type[Record], entry_ids: Collection[int] | None = None
) -> dict[int, list[Record]]:
    """Return the run's grades, gaps, verdicts or kept pairs by entry id: all, or at least those of `entry_ids`."""
    table, records = get_record_table(record_type), defaultdict(list)
    query = select(table.c.entry_id, *(table.c[name].label(f"_{name}") for name in get_field_names(record_type)))
    query = _filter_entries(query, table, run_id, entry_ids).order_by(*table.primary_key)
    for entry_id, *values in connection.execute(query):
        records[entry_id].append(record_type(*values))
    return records


def load_analysis_records(
    connection: Connection, run_id: int, role: str, record_type: type[Record], entry_ids: Collection[int] | None = None
) -> dict[int, list[Record]]:
    """Return the records of `record_type` in the analysis that had `role` for each entry, by entry id."""
    query = select(results.RunAnalysis.entry_id, results.RunAnalysis.analysis_id).filter_by(role=role)
    query = _filter_entries(query, get_table(results.RunAnalysis), run_id, entry_ids)
    analysis_ids: dict[int, int] = {row.entry_id: row.analysis_id for row in connection.execute(query)}
    records = load_records(connection, set(analysis_ids.values()), [record_type])
    return defaultdict(list, {entry_id: records[analysis_id] for entry_id, analysis_id in analysis_ids.items()})


def _filter_entries(query: Any, table: Table, run_id: int, entry_ids: Collection[int] | None) -> Select[Any]:
    query = query.where(table.c.run_id == run_id)
    if entry_ids is None or len(entry_ids) > MAX_BIND_PARAMETERS:
        return query
    return query.where(table.c.entry_id.in_(entry_ids))
