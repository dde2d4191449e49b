"""Saves annotations and votes. Each names the state that its author saw, and is refused if that has changed."""

from sqlalchemy import Connection

from gapdb.domain.annotations import Annotation, join_references, normalize_name
from gapdb.domain.corpus import MAX_ANSWER_CHARACTERS
from gapdb.domain.errors import ConflictError, InputError, NotFoundError
from gapdb.domain.keys import Key
from gapdb.services.datasets import find_current_version
from gapdb.store.annotations import add_annotation, add_vetting, load_annotation_histories
from gapdb.store.corpus_reader import Entry, load_entries
from gapdb.store.database import Database
from gapdb.store.versions import get_current_version
from gapdb.util.hashing import compute_digest


def compute_state_token(revision_id: int, key: Key, history: list[Annotation]) -> str:
    """Identify the answer's text, its references and its latest annotation."""
    return compute_digest(revision_id, join_references(key), history[-1].id if history else None)


def normalize_spaces(text: str) -> str:
    return " ".join(text.split())


def save_annotation(
    database: Database,
    dataset_id: int,
    answer_id: str,
    state_token: str,
    annotator: str,
    reference: str,
    gaps: list[str],
) -> None:
    """Store nothing if `reference` and `gaps` equal the latest annotation, which keeps its annotator and votes."""
    reference = normalize_spaces(reference)
    gaps = list(dict.fromkeys(normalize_spaces(gap) for gap in gaps if gap.strip()))
    if not 0 < len(reference) <= MAX_ANSWER_CHARACTERS:
        raise InputError(f"The reference needs from 1 to {MAX_ANSWER_CHARACTERS:,} characters.")
    if invalid_gap := next((gap for gap in gaps if gap not in reference), None):
        raise InputError(f'The gap "{invalid_gap}" is not in the reference. Remove it, and select it again.')
    dataset = find_current_version(database, dataset_id).dataset
    with database.begin_write() as connection:
        entry, latest = _load_expected_state(connection, dataset, answer_id, state_token)
        if latest and (latest.reference, set(latest.gaps)) == (reference, set(gaps)):
            return
        key_references = join_references(entry.answer.key)
        add_annotation(connection, entry.revision_id, _require_name(annotator), reference, gaps, key_references)


def save_vote(database: Database, dataset_id: int, answer_id: str, state_token: str, vetter: str, agrees: bool) -> None:
    """Add a vote on the latest annotation. It replaces only an earlier vote of the same `vetter`."""
    vetter, dataset = _require_name(vetter), find_current_version(database, dataset_id).dataset
    with database.begin_write() as connection:
        _, latest = _load_expected_state(connection, dataset, answer_id, state_token)
        if latest is None:
            raise InputError("This answer has no annotation for the present key, so there is nothing to vet.")
        if normalize_name(latest.annotator) == normalize_name(vetter):
            raise InputError("An annotation is vetted by someone other than its annotator.")
        add_vetting(connection, latest.id, vetter, agrees)


def _load_expected_state(
    connection: Connection, dataset: str, answer_id: str, state_token: str
) -> tuple[Entry, Annotation | None]:
    """Return the answer, and its latest annotation unless that was made with other references."""
    version = get_current_version(connection, dataset)
    if not (entries := load_entries(connection, version, [answer_id])):
        raise NotFoundError("That answer is no longer in the quiz.")
    entry, key = entries[0], entries[0].answer.key
    history = load_annotation_histories(connection, version.id).get(entry.revision_id, [])
    if compute_state_token(entry.revision_id, key, history) != state_token:
        raise ConflictError(
            "The answer, its key or its annotation has changed since this page was loaded, so nothing was saved. "
            "Reload the page to see the change; your gaps are kept."
        )
    return entry, history[-1] if history and history[-1].matches_key(key) else None


def _require_name(name: str) -> str:
    if not name.strip():
        raise InputError("Write your name first, so that a second person can vet your work.")
    return normalize_spaces(name)
