"""Selects the answers of a run's page, without reading their texts."""

from sqlalchemy import Connection, exists, func, or_, select

from gapdb.models.corpus import Entry, HumanLabel, HumanMark, Question
from gapdb.models.keys import ReferenceSet
from gapdb.models.results import Grade
from gapdb.models.review import TeacherMark


def load_graded_entries(
    connection: Connection, run_id: int, version_id: int, question: str | None, split: str | None
) -> dict[int, bool]:
    """Return whether each entry that the run graded may have a human judgement, by entry id, in source order.

    An entry without a split counts as `unseen-questions`, as in the label metrics.
    """
    has_judgement = or_(
        Entry.gaps_annotated,
        exists().where(HumanMark.entry_id == Entry.id),
        exists().where(HumanLabel.entry_id == Entry.id),
        exists().where(TeacherMark.revision_id == Entry.revision_id),
    )
    query = (
        select(Entry.id, has_judgement)
        .where(Entry.version_id == version_id, exists().where(Grade.run_id == run_id, Grade.entry_id == Entry.id))
        .order_by(Entry.position)
    )
    if question is not None:
        query = query.join(ReferenceSet, ReferenceSet.id == Entry.reference_set_id)
        query = query.join(Question, Question.id == ReferenceSet.question_id).where(Question.name == question)
    if split is not None:
        query = query.where(func.coalesce(Entry.split, "unseen-questions") == split)
    return {entry_id: bool(is_judged) for entry_id, is_judged in connection.execute(query)}
