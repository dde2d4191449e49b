"""Lists a dataset's answers by annotation state, and loads one of them for annotating."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from gapdb.domain.annotations import Annotation, AnnotationState, get_annotation_state, summarize_vetting
from gapdb.domain.corpus import Answer
from gapdb.domain.errors import NotFoundError
from gapdb.domain.reports import Rows
from gapdb.domain.runs import Version
from gapdb.services.annotation.editing import compute_state_token, normalize_spaces
from gapdb.services.datasets import find_current_version
from gapdb.store.annotations import AnswerOutline, load_annotation_histories, load_answer_outlines
from gapdb.store.corpus_reader import load_entries
from gapdb.store.database import Database

PAGE_SIZE = 100


@dataclass(frozen=True)
class Progress:
    """Counts over the answers of the current version only."""

    version: Version
    state_counts: Counter[str]
    agreement: str


@dataclass(frozen=True)
class Worklist:
    progress: Progress
    rows: Rows
    row_count: int


@dataclass(frozen=True)
class AnnotationTask:
    progress: Progress
    questions: list[str]
    answer: Answer
    position: int
    """Of the answer among those to its question, from 1."""
    answer_count: int
    previous_answer_id: str | None
    next_answer_id: str | None
    state: AnnotationState
    history: list[Annotation]
    reference: str
    gaps: list[str]
    """With `reference`, what the editor starts from."""
    state_token: str


@dataclass(frozen=True)
class _DatasetAnnotations:
    outlines: list[AnswerOutline]
    states: list[AnnotationState]
    histories: dict[int, list[Annotation]]
    progress: Progress


def load_worklist(database: Database, dataset_id: int, state: AnnotationState | None, page_index: int) -> Worklist:
    """Return one page of the answers in `state`, or of all answers."""
    version = find_current_version(database, dataset_id)
    with database.begin_read() as connection:
        dataset = _load_dataset_annotations(connection, version)
        matches = [pair for pair in zip(dataset.outlines, dataset.states, strict=True) if state in (None, pair[1])]
        page = matches[page_index * PAGE_SIZE : (page_index + 1) * PAGE_SIZE]
        entries = load_entries(connection, version, entry_ids=[outline.entry_id for outline, _ in page])
    texts = {entry.id: entry.answer.text for entry in entries}
    rows: list[dict[str, Any]] = [
        {
            "answer_id": outline.answer_id,
            "answer": texts[outline.entry_id],
            "state": answer_state,
            "annotation": dataset.histories.get(outline.revision_id, [None])[-1],
        }
        for outline, answer_state in page
    ]
    return Worklist(dataset.progress, rows, len(matches))


def load_annotation_task(
    database: Database,
    dataset_id: int,
    answer_id: str | None = None,
    question: str | None = None,
    state: AnnotationState | None = None,
) -> AnnotationTask:
    """Load `answer_id`, else the first open answer to `question` or of the dataset, else its first answer.

    With `state`, the previous and next answers are the nearest in that state.
    """
    version = find_current_version(database, dataset_id)
    with database.begin_read() as connection:
        dataset = _load_dataset_annotations(connection, version)
        outlines, states = dataset.outlines, dataset.states
        candidates = [
            index
            for index, outline in enumerate(outlines)
            if answer_id in (None, outline.answer_id) and question in (None, outline.question)
        ]
        if not candidates:
            raise NotFoundError("There is no such answer or question.")
        index = next((index for index in candidates if states[index] == "open"), candidates[0])
        outline = outlines[index]
        [entry] = load_entries(connection, version, entry_ids=[outline.entry_id])
    siblings = [other for other in outlines if other.question == outline.question]
    neighbours = [other for other, other_state in enumerate(states) if state in (None, other_state)]
    history = dataset.histories.get(outline.revision_id, [])
    reference = _select_reference(
        outline, [dataset.histories.get(other.revision_id, []) for other in siblings], history
    )
    return AnnotationTask(
        dataset.progress,
        list(dict.fromkeys(other.question for other in outlines)),
        entry.answer,
        siblings.index(outline) + 1,
        len(siblings),
        next((outlines[other].answer_id for other in reversed(neighbours) if other < index), None),
        next((outlines[other].answer_id for other in neighbours if other > index), None),
        states[index],
        history,
        reference,
        [gap for gap in (history[-1].gaps if history else ()) if gap in normalize_spaces(reference)],
        compute_state_token(outline.revision_id, outline.key, history),
    )


def _load_dataset_annotations(connection: Connection, version: Version) -> _DatasetAnnotations:
    outlines = load_answer_outlines(connection, version.id)
    histories = load_annotation_histories(connection, version.id)
    states = [get_annotation_state(histories.get(outline.revision_id, ()), outline.key) for outline in outlines]
    agreement = summarize_vetting(annotation for history in histories.values() for annotation in history)
    return _DatasetAnnotations(outlines, states, histories, Progress(version, Counter(states), agreement))


def _select_reference(
    outline: AnswerOutline, question_histories: list[list[Annotation]], history: list[Annotation]
) -> str:
    """Return the answer's annotated reference, else the question's latest, as long as the key is unchanged."""
    latest_annotations = sorted((other[-1] for other in question_histories if other), key=lambda latest: -latest.id)
    candidates = (
        annotation for annotation in (*history[-1:], *latest_annotations) if annotation.matches_key(outline.key)
    )
    return next((annotation.reference for annotation in candidates), outline.key.reference)
