"""Stores analyses, so that runs share them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, select

from gapdb.domain.analysis_cache import Analysis, AnalysisCache, Analyzer
from gapdb.models.analysis import Analysis as AnalysisRow
from gapdb.models.analysis import Fit
from gapdb.store.database import Database
from gapdb.store.rows import get_field_names, get_record_table, insert_records, insert_rows
from gapdb.util.iteration import split_chunks

MAX_BIND_PARAMETERS = 10_000
"""Below the limits of SQLite and PostgreSQL on the parameters of one statement."""


def load_analysis_ids(connection: Connection, dataset_id: int, digests: Iterable[str]) -> dict[str, int]:
    query = select(AnalysisRow.digest, AnalysisRow.id).where(AnalysisRow.dataset_id == dataset_id)
    return {
        digest: analysis_id
        for chunk in split_chunks(digests, MAX_BIND_PARAMETERS)
        for digest, analysis_id in connection.execute(query.where(AnalysisRow.digest.in_(chunk))).all()
    }


def load_records(
    connection: Connection, analysis_ids: Iterable[int], record_types: Iterable[type]
) -> dict[int, list[Any]]:
    records = defaultdict(list)
    for chunk in split_chunks(analysis_ids, MAX_BIND_PARAMETERS):
        for record_type in record_types:
            columns = get_record_table(record_type).c
            query = select(columns.analysis_id, *columns[get_field_names(record_type)])
            query = query.where(columns.analysis_id.in_(chunk)).order_by(columns.analysis_id, columns.position)
            for analysis_id, *values in connection.execute(query).all():
                records[analysis_id].append(record_type(*values))
    return records


def find_latest_fit(connection: Connection, dataset_id: int, part: str) -> str | None:
    """Return the `fitted_on` of the latest fit of the component with the digest `part`."""
    query = select(Fit.fitted_on).join(AnalysisRow).where(Fit.part == part, AnalysisRow.dataset_id == dataset_id)
    return connection.scalar(query.order_by(AnalysisRow.id.desc()).limit(1))


class StoredAnalysisCache(AnalysisCache):
    """Each analysis belongs to a dataset, and is deleted with it."""

    def __init__(self, database: Database, dataset_id: int, fitted_on: str = "") -> None:
        super().__init__(fitted_on)
        self._database, self._dataset_id = database, dataset_id

    def load(self, analyzer: Analyzer[Any], digests: list[str]) -> dict[str, Analysis]:
        with self._database.begin_read() as connection:
            ids = load_analysis_ids(connection, self._dataset_id, digests)
            records = load_records(connection, ids.values(), analyzer.record_types)
        return {digest: Analysis(digest, tuple(records[analysis_id])) for digest, analysis_id in ids.items()}

    def save(self, analyzer: Analyzer[Any], analyses: list[Analysis]) -> None:
        with self._database.begin_write(f"{analyzer.kind} of dataset {self._dataset_id}") as connection:
            # Another process may have stored some of them since `load`.
            stored = load_analysis_ids(connection, self._dataset_id, (analysis.digest for analysis in analyses))
            records = {analysis.digest: analysis.records for analysis in analyses if analysis.digest not in stored}
            rows = ({"dataset_id": self._dataset_id, "digest": digest, "kind": analyzer.kind} for digest in records)
            insert_rows(connection, AnalysisRow, rows)
            ids = load_analysis_ids(connection, self._dataset_id, records)
            insert_records(connection, (({"analysis_id": ids[digest]}, records[digest]) for digest in records))
