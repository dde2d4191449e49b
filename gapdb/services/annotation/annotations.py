"""Builds the gap dataset of a quiz from its annotations."""

from dataclasses import replace

from sqlalchemy import Connection

from gapdb.domain.annotations import summarize_vetting
from gapdb.domain.corpus import Batch
from gapdb.domain.errors import ConflictError, NotFoundError
from gapdb.domain.keys import Key, Reference
from gapdb.domain.runs import Version
from gapdb.services.ingestion.reading import Source
from gapdb.store.annotations import load_annotation_histories
from gapdb.store.corpus_reader import load_entries
from gapdb.store.versions import load_current_versions

GAP_DATASET_SUFFIX = "-gaps"
ANNOTATED = "annotations"
"""The layout of such a dataset."""


def build_annotated_source(connection: Connection, version: Version) -> Source:
    """Each answer gets its latest annotation, with that annotation's reference. A disputed annotation stands."""
    histories, name = load_annotation_histories(connection, version.id), version.dataset + GAP_DATASET_SUFFIX
    if not histories:
        raise NotFoundError(f"no answer of {version.dataset} is annotated", operation="serve")
    if (existing := load_current_versions(connection).get(name)) and existing.layout != ANNOTATED:
        raise ConflictError(f"{name} is already the name of another dataset", operation="delete")
    batch = Batch(ANNOTATED)
    for entry in load_entries(connection, version):
        if entry.revision_id not in histories:
            continue
        answer, annotation = entry.answer, histories[entry.revision_id][-1]
        annotated_answer = replace(
            answer.strip_judgements(),
            student=answer.student,
            key=Key(answer.key.question, (Reference(annotation.reference),), answer.key.max_points),
            split=None,
            gaps=annotation.gaps,
            groups=(("vetting", annotation.vetting_state if annotation.votes else "none"),),
        )
        batch.add(annotated_answer, answer.name)
    batch.notes.append(summarize_vetting(annotation for history in histories.values() for annotation in history))
    return Source(name, "file", batch, ANNOTATED)
