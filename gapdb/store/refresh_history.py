"""Refresh attempts, and the rejected rows of files that are held back."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from datetime import datetime

from sqlalchemy import Connection, delete, exists, func, insert, or_, select, update

from gapdb.domain.corpus import Rejection
from gapdb.domain.source_status import RefreshAttempt
from gapdb.models import sources as models

ERASED_PROBLEM = "its last refresh failed"
Attempt = models.RefreshAttempt


def save_attempt(connection: Connection, attempt: RefreshAttempt) -> int:
    """Insert `attempt`, or update it if it has an id, and return the id."""
    values = {name: value for name, value in asdict(attempt).items() if name != "id"}
    if attempt.id is None:
        return connection.execute(insert(Attempt).values(values).returning(Attempt.id)).scalar_one()
    connection.execute(update(Attempt).filter_by(id=attempt.id).values(values))
    return attempt.id


def load_attempts(connection: Connection, source: str, limit: int, offset: int = 0) -> list[RefreshAttempt]:
    """Return the attempts at `source`, newest first. Of an item's `unchanged` attempts, only the latest."""
    latest_ids = select(func.max(Attempt.id)).filter_by(source=source).group_by(Attempt.item).correlate(None)
    query = select(*(getattr(Attempt, field.name) for field in fields(RefreshAttempt))).filter_by(source=source)
    query = query.where(or_(Attempt.outcome != "unchanged", Attempt.id.in_(latest_ids)))
    return [
        RefreshAttempt(*row)
        for row in connection.execute(query.order_by(Attempt.id.desc()).limit(limit).offset(offset))
    ]


def find_last_checked_attempt_id(connection: Connection, source: str, item: str, include_failed: bool) -> int | None:
    """Return the id of the latest attempt that checked the content of `item`."""
    has_results = exists().where(
        models.ExpectationResult.attempt_id == Attempt.id, models.ExpectationResult.scope == "row"
    )
    query = select(func.max(Attempt.id)).where(Attempt.source == source, Attempt.item == item, has_results)
    return connection.scalar(query if include_failed else query.where(Attempt.outcome != "failed"))


def mark_interrupted_attempts(connection: Connection) -> None:
    """Fail the attempts that are still `running`. The caller must hold the refresh lock."""
    values = {"outcome": "failed", "category": "interrupted", "cause": "the refresh was interrupted"}
    connection.execute(update(Attempt).filter_by(outcome="running").values(values))


def delete_unchanged_attempts(connection: Connection, before: datetime) -> None:
    connection.execute(delete(Attempt).filter_by(outcome="unchanged").where(Attempt.started_at < before))


def replace_held_rejections(connection: Connection, attempt: RefreshAttempt, rejections: Sequence[Rejection]) -> None:
    """Store the location and reason of `rejections`, and delete those of earlier attempts at the same item."""
    item_attempt_ids = select(Attempt.id).filter_by(source_id=attempt.source_id, item=attempt.item)
    connection.execute(delete(models.RefreshRejection).where(models.RefreshRejection.attempt_id.in_(item_attempt_ids)))
    if rows := [
        {"attempt_id": attempt.id, "position": position, "place": rejection.place, "reason": rejection.reason}
        for position, rejection in enumerate(rejections)
    ]:
        connection.execute(insert(models.RefreshRejection), rows)


def load_held_rejections(connection: Connection, attempt_id: int) -> list[Rejection]:
    table = models.RefreshRejection
    query = select(table.place, table.reason).filter_by(attempt_id=attempt_id).order_by(table.position)
    return [Rejection(*row) for row in connection.execute(query)]


def erase_refresh_details(connection: Connection, dataset_id: int) -> None:
    """Remove the messages that may quote a cell of the dataset, or of a file that was never stored as one."""
    in_scope = or_(Attempt.dataset_id == dataset_id, Attempt.dataset_id.is_(None))
    attempt_ids = select(Attempt.id).where(in_scope)
    connection.execute(delete(models.RefreshRejection).where(models.RefreshRejection.attempt_id.in_(attempt_ids)))
    connection.execute(update(Attempt).where(in_scope).values(problem=None))
    feeds = update(models.Feed).where(or_(models.Feed.dataset_id == dataset_id, models.Feed.dataset_id.is_(None)))
    is_failure = func.coalesce(models.Feed.outcome, "failed") == "failed"
    connection.execute(feeds.where(models.Feed.problem.is_not(None), is_failure).values(problem=ERASED_PROBLEM))
