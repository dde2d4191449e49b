"""Gap annotations and their vettings. Rows are only appended."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from gapdb.domain.annotations import Annotation, Vote, normalize_name
from gapdb.domain.keys import Key
from gapdb.models import annotation as models
from gapdb.models.corpus import Answer, AnswerRevision, Entry
from gapdb.store.keys import load_keys


@dataclass(frozen=True, slots=True)
class AnswerOutline:
    """An answer of a version, without its text."""

    entry_id: int
    revision_id: int
    answer_id: str
    question: str
    key: Key


def load_answer_outlines(connection: Connection, version_id: int) -> list[AnswerOutline]:
    """Return the answers grouped by question, with questions and answers in source order."""
    keys = load_keys(connection, Entry.version_id == version_id)
    query = (
        select(Entry.id, Entry.revision_id, Answer.name, Entry.reference_set_id)
        .join_from(Entry, AnswerRevision, AnswerRevision.id == Entry.revision_id)
        .join(Answer, Answer.id == AnswerRevision.answer_id)
        .where(Entry.version_id == version_id, Entry.unknown_reason.is_(None))
        .order_by(Entry.position)
    )
    outlines_by_question = defaultdict(list)
    for entry_id, revision_id, answer_id, key_id in connection.execute(query):
        question, key = keys[key_id]
        outlines_by_question[question.name].append(AnswerOutline(entry_id, revision_id, answer_id, question.name, key))
    return [outline for outlines in outlines_by_question.values() for outline in outlines]


def load_annotation_histories(connection: Connection, version_id: int) -> dict[int, list[Annotation]]:
    """Return the annotations of the version's answer revisions, by revision id and oldest first."""
    in_version = models.Annotation.revision_id.in_(select(Entry.revision_id).where(Entry.version_id == version_id))
    votes: dict[int, dict[str, Vote]] = defaultdict(dict)
    vettings = select(models.Vetting).join(models.Annotation).where(in_version).order_by(models.Vetting.id)
    for vetting in connection.execute(vettings):
        votes[vetting.annotation_id][normalize_name(vetting.vetter)] = Vote(vetting.vetter, vetting.agrees)
    histories: dict[int, list[Annotation]] = {}
    for row in connection.execute(select(models.Annotation).where(in_version).order_by(models.Annotation.id)):
        gaps, latest_votes = tuple(row.gaps.splitlines()), tuple(votes[row.id].values())
        annotation = Annotation(row.id, row.annotator, row.reference, gaps, row.key_references, latest_votes)
        histories.setdefault(row.revision_id, []).append(annotation)
    return histories


def add_annotation(
    connection: Connection,
    revision_id: int,
    annotator: str,
    reference: str,
    gaps: list[str],
    key_references: str | None = None,
) -> None:
    connection.execute(
        insert(models.Annotation).values(
            revision_id=revision_id,
            annotator=annotator,
            reference=reference,
            gaps="\n".join(gaps),
            key_references=key_references,
        )
    )


def add_vetting(connection: Connection, annotation_id: int, vetter: str, agrees: bool) -> None:
    connection.execute(insert(models.Vetting).values(annotation_id=annotation_id, vetter=vetter, agrees=agrees))
