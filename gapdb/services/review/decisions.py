"""Stores and undoes teachers' decisions. Every interface, mark sheet and import writes them through this module."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from gapdb.domain.decisions import (
    MAX_COMMENT_CHARACTERS,
    NO_DECISION,
    UNCHANGED,
    Conflict,
    Decision,
    DecisionConflictError,
    DecisionSource,
    SavedDecisions,
    Snapshot,
    compute_key_digest,
    normalize_point_text,
    parse_snapshot,
)
from gapdb.domain.errors import InputError, LimitExceededError
from gapdb.domain.marks import compute_row_checksum
from gapdb.domain.runs import Version
from gapdb.services.datasets import get_dataset_version
from gapdb.services.review.marking_system import ensure_marking_system
from gapdb.store.analyses import MAX_BIND_PARAMETERS
from gapdb.store.corpus_reader import Entry, load_entries
from gapdb.store.database import Database
from gapdb.store.reviews import Review, add_reviews, load_review_history
from gapdb.util.iteration import split_chunks


def save_decisions(
    database: Database, dataset_id: int, decisions: Sequence[Decision], source: DecisionSource = "web"
) -> SavedDecisions:
    """Store all of `decisions` or, if one is invalid or its snapshot is out of date, none.

    Raises DecisionConflictError with every conflict. Repeating a request that was stored changes nothing.
    """
    if len({decision.answer_id for decision in decisions}) != len(decisions):
        raise InputError("two decisions have the same answer_id; expected one decision per answer")
    with database.begin_write() as connection:
        version = get_dataset_version(connection, dataset_id)
        entries = _load_entries_by_id(connection, version, [decision.answer_id for decision in decisions])
        if conflicts := [
            conflict
            for decision in decisions
            if (conflict := _find_conflict(decision, entries.get(decision.answer_id)))
        ]:
            raise DecisionConflictError(conflicts)
        reviews = {
            decision.answer_id: review
            for decision in decisions
            if (review := merge_decision(entries[decision.answer_id], decision, source))
        }
        decision_ids = dict(zip(reviews, append_reviews(connection, dataset_id, reviews.values()), strict=True))
    snapshots = {name: get_snapshot(entry) for name, entry in entries.items()}
    snapshots |= {name: replace(snapshots[name], decision_id=new_id) for name, new_id in decision_ids.items()}
    return SavedDecisions(list(decision_ids.values()), {name: str(snapshot) for name, snapshot in snapshots.items()})


def undo_decisions(
    database: Database, dataset_id: int, decision_ids: Collection[int], source: DecisionSource = "web"
) -> list[str]:
    """Restore the state before each of `decision_ids`, and return the ids of their answers.

    Raises DecisionConflictError, and restores nothing, if one has been followed by a decision that still holds.
    """
    requested_ids = set(decision_ids)
    with database.begin_write() as connection:
        reviews, conflicts = {}, []
        for answer_id, history in load_histories(connection, dataset_id).items():
            for index, review in enumerate(history):
                if review.id not in requested_ids:
                    continue
                requested_ids.remove(review.id)
                if _get_effective_id(history[-1]) != _get_effective_id(review):
                    conflicts.append(Conflict(answer_id, "decision", "a later decision was made on the answer"))
                empty = Review(review.revision_id, None, review.max_points, source)
                previous = history[index - 1] if index else empty
                reviews[answer_id] = replace(
                    previous, source=source, sheet_id=None, restores_id=_get_effective_id(previous)
                )
        if requested_ids:
            conflicts.append(Conflict("", "removed", "the decision is no longer in the quiz"))
        if conflicts:
            raise DecisionConflictError(conflicts)
        append_reviews(connection, dataset_id, reviews.values())
    return list(reviews)


def add_imported_marks(connection: Connection, version: Version, marks: Mapping[str, float | None]) -> None:
    """Store the teacher's marks that an export holds, by answer id; None withdraws one. Comments and verdicts stay.

    The import's plan has settled any conflict, so `marks` replace the stored ones.
    """
    reviews = []
    for answer_id, entry in _load_entries_by_id(connection, version, marks).items():
        review = merge_decision(entry, Decision(answer_id, "", marks[answer_id]), "export")
        if review is None and entry.review and entry.review.source != "export":
            # The next import must see that the export has held this mark.
            review = replace(entry.review, source="export", sheet_id=None, restores_id=None)
        reviews += [review] if review else []
    add_reviews(connection, reviews)


def append_reviews(connection: Connection, dataset_id: int, reviews: Iterable[Review]) -> list[int]:
    if decision_ids := add_reviews(connection, reviews):
        ensure_marking_system(connection, dataset_id)
    return decision_ids


def load_histories(connection: Connection, dataset_id: int) -> dict[str, list[Review]]:
    """Return each answer's decisions, oldest first, by answer id."""
    histories = defaultdict(list)
    for answer_id, review in load_review_history(connection, dataset_id):
        histories[answer_id].append(review)
    return histories


def get_snapshot(entry: Entry) -> Snapshot:
    return Snapshot(
        entry.revision_id,
        compute_row_checksum(entry.answer.student_key, entry.answer.text),
        compute_key_digest(entry.answer.key),
        entry.review.id if entry.review else NO_DECISION,
    )


def merge_decision(entry: Entry, decision: Decision, source: DecisionSource) -> Review | None:
    """Return the stored state of `entry` with the fields that `decision` sets, or None if that is no change."""
    _validate_decision(entry, decision)
    key = entry.answer.key
    stored = entry.review or Review(entry.revision_id, None, key.max_points, source)
    review = replace(stored, source=source, sheet_id=None, restores_id=None)
    is_outdated = (stored.revision_id, stored.max_points) != (entry.revision_id, key.max_points)
    if (
        is_outdated
        and decision.points is UNCHANGED
        and decision.verdicts is not UNCHANGED
        and stored.points is not None
    ):
        raise InputError("the stored mark was given to another text or maximum; set points together with verdicts")
    if is_outdated and (decision.points is not UNCHANGED or decision.verdicts is not UNCHANGED):
        review = replace(review, revision_id=entry.revision_id, max_points=key.max_points, suggested_points=None)
        if stored.revision_id != entry.revision_id:
            review = replace(review, missing_points=None, covered_points=None)
    if decision.points is not UNCHANGED:
        # The first suggestion is kept, since later ones have learnt from this mark.
        suggestion = decision.suggested_points if review.suggested_points is None else review.suggested_points
        review = replace(
            review, points=decision.points, suggested_points=suggestion, key_digest=compute_key_digest(key)
        )
    if decision.verdicts is not UNCHANGED:
        missing, covered = (_join_point_texts(decision.verdicts, is_covered) for is_covered in (False, True))
        review = replace(review, missing_points=missing, covered_points=covered)
    if decision.comment is not UNCHANGED:
        review = replace(review, comment=decision.comment.strip())
    return None if _get_content(review) == _get_content(stored) else review


def _validate_decision(entry: Entry, decision: Decision) -> None:
    max_points = entry.answer.key.max_points
    if decision.points is not UNCHANGED and decision.points is not None and not 0 <= decision.points <= max_points:
        raise InputError(f"the mark is {decision.points:g}; write a number from 0 to {max_points:g}")
    if decision.comment is not UNCHANGED and len(decision.comment) > MAX_COMMENT_CHARACTERS:
        raise LimitExceededError(
            f"the comment has {len(decision.comment):,} characters; the limit is {MAX_COMMENT_CHARACTERS:,}"
        )
    if decision.comment is not UNCHANGED and "\0" in decision.comment:
        raise InputError("the comment holds a NUL character; remove it")


def _find_conflict(decision: Decision, entry: Entry | None) -> Conflict | None:
    snapshot = parse_snapshot(decision.snapshot)
    if entry is None:
        return Conflict(decision.answer_id, "removed", "the answer is no longer in the quiz")
    current = get_snapshot(entry)
    if (snapshot.revision_id, snapshot.checksum) != (current.revision_id, current.checksum):
        return Conflict(decision.answer_id, "answer", "the answer has changed")
    if snapshot.key_digest != current.key_digest:
        message = f"the key has changed, and the question is marked out of {entry.answer.key.max_points:g}"
        return Conflict(decision.answer_id, "key", message)
    if snapshot.decision_id != current.decision_id and merge_decision(entry, decision, "web"):
        return Conflict(decision.answer_id, "decision", "the answer was marked in another tab, a sheet or an import")
    return None


def _load_entries_by_id(connection: Connection, version: Version, answer_ids: Iterable[str]) -> dict[str, Entry]:
    return {
        entry.answer.name: entry
        for chunk in split_chunks(answer_ids, MAX_BIND_PARAMETERS)
        for entry in load_entries(connection, version, chunk)
    }


def _join_point_texts(verdicts: Mapping[str, bool] | None, is_covered: bool) -> str | None:
    if verdicts is None:
        return None
    return "\n".join(normalize_point_text(text) for text, verdict in verdicts.items() if verdict == is_covered)


def _get_content(review: Review) -> tuple[object, ...]:
    has_judgement = review.points is not None or review.missing_points is not None
    basis = (review.revision_id, review.max_points) if has_judgement else None
    return basis, review.points, review.missing_points, review.covered_points, review.comment


def _get_effective_id(review: Review) -> int:
    """Return the id of the decision that first produced the state of `review`."""
    return review.id if review.restores_id is None else review.restores_id
