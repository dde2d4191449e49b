"""Detects corruption and inconsistency in a database."""

from collections.abc import Iterator

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Connection, exists, inspect, select

from gapdb.models import Base
from gapdb.models.corpus import AnswerRevision, DatasetVersion, Entry
from gapdb.models.results import Grade, Run, RunStep
from gapdb.models.views import VIEWS
from gapdb.store.engines import is_sqlite
from gapdb.store.rows import ROWS_PER_BATCH
from gapdb.util.hashing import compute_digest


def find_integrity_problems(connection: Connection) -> Iterator[str]:
    if is_sqlite(connection.engine.url):
        yield from (line for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok")
        violations = {(row[0], row[2]) for row in connection.exec_driver_sql("PRAGMA foreign_key_check")}
        yield from (f"rows of {table} point to missing rows of {parent}" for table, parent in sorted(violations))
    for name in sorted(VIEWS.keys() - set(inspect(connection).get_view_names())):
        yield f"the view {name} is missing"
    # A "remove_" difference is an object that a user has added, such as an index.
    differences = compare_metadata(MigrationContext.configure(connection), Base.metadata)
    if differences := [difference for difference in differences if not str(difference[0]).startswith("remove_")]:
        yield from (f"the schema differs from gapdb's: {str(difference)[:120]}" for difference in differences)
        return
    was_graded = Run.id.in_(select(RunStep.run_id).filter_by(step="grade"))
    has_grades = exists().where(Grade.run_id == Run.id)
    for run_id in connection.scalars(select(Run.id).where(Run.status == "finished", was_graded, ~has_grades)):
        yield f"run {run_id} is finished and has no suggestions"
    has_entries = exists().where(Entry.version_id == DatasetVersion.id)
    for version_id in connection.scalars(select(DatasetVersion.id).where(~has_entries)):
        yield f"dataset version {version_id} has no answers"
    revisions = select(AnswerRevision.id, AnswerRevision.digest, AnswerRevision.text)
    for revision in connection.execute(revisions, execution_options={"yield_per": ROWS_PER_BATCH}):
        if compute_digest(revision.text) != revision.digest:
            yield f"the text of answer revision {revision.id} has been altered"
