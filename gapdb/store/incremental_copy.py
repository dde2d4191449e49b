"""Copies an earlier run's suggestions for unchanged answers, inside the database."""

from sqlalchemy import Connection, and_, insert, literal, select
from sqlalchemy.orm import aliased

from gapdb.domain.runs import Run
from gapdb.models import results
from gapdb.models.base import get_table
from gapdb.models.corpus import DatasetVersion, Entry
from gapdb.models.system_outputs import SystemScore
from gapdb.store.rows import refresh_statistics

SUGGESTION_MODELS = (results.Grade, results.Gap, results.KeptPair, results.Verdict, results.RunAnalysis, SystemScore)


def copy_unchanged_suggestions(connection: Connection, run: Run, dataset_id: int, recipe: str) -> None:
    """Copy into `run`, which must have no suggestions, those of the latest finished run with the same `recipe`.

    An answer is unchanged if its revision and its reference set are.
    """
    source_run_id = connection.scalar(
        select(results.Run.id)
        .join(DatasetVersion, DatasetVersion.id == results.Run.version_id)
        .where(DatasetVersion.dataset_id == dataset_id, results.Run.recipe == recipe, results.Run.status == "finished")
        .order_by(results.Run.id.desc())
        .limit(1)
    )
    if source_run_id is None:
        return
    old, new = aliased(Entry), aliased(Entry)
    # "+ 0" keeps the planners off the index of reference sets, through which the join is quadratic.
    is_unchanged = and_(new.revision_id == old.revision_id, new.reference_set_id + 0 == old.reference_set_id + 0)
    tables = [get_table(model) for model in SUGGESTION_MODELS]
    refresh_statistics(connection, [Entry, *tables])
    for table in tables:
        replacements = {"run_id": literal(run.id), "entry_id": new.id}
        rows = select(*(replacements.get(column.name, column) for column in table.c))
        rows = rows.join_from(table, old, old.id == table.c.entry_id).join(new, is_unchanged)
        rows = rows.where(table.c.run_id == source_run_id, new.version_id == run.version_id)
        connection.execute(insert(table).from_select(table.c.keys(), rows))
