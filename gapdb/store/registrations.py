"""Registered sources, and the state of each of their files."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime

from sqlalchemy import Connection, delete, insert, select, update

from gapdb.domain.source_status import SourceStatus
from gapdb.models import sources as models
from gapdb.models.base import get_utc_now
from gapdb.models.operations_views import OPERATIONS_VIEWS


@dataclass(frozen=True)
class Registration:
    location: str
    display_name: str
    """`location` without a URL's query, which may hold a token."""
    kind: str
    options: str = "{}"


@dataclass(frozen=True)
class Feed:
    item: str
    dataset_id: int | None = None
    content_digest: str = ""
    runs_digest: str = ""
    problem: str | None = None
    refreshed_at: datetime | None = None
    outcome: str | None = None
    changed_at: datetime | None = None
    checks_digest: str | None = None
    held_digest: str | None = None


def load_registrations(connection: Connection) -> dict[int, Registration]:
    """Return the registrations by id, oldest first."""
    table = models.Registration
    rows = connection.execute(
        select(table.id, table.location, table.place, table.kind, table.options).order_by(table.id)
    )
    return {source_id: Registration(*values) for source_id, *values in rows}


def save_registration(connection: Connection, registration: Registration) -> int:
    table = models.Registration
    values = {"place": registration.display_name, "kind": registration.kind, "options": registration.options}
    update_row = update(table).filter_by(location=registration.location).values(values).returning(table.id)
    insert_row = insert(table).values(location=registration.location, **values).returning(table.id)
    return connection.scalar(update_row) or connection.execute(insert_row).scalar_one()


def delete_registration(connection: Connection, source_id: int) -> None:
    connection.execute(delete(models.Registration).filter_by(id=source_id))


def load_feeds(connection: Connection, source_id: int) -> dict[str, Feed]:
    columns = [getattr(models.Feed, field.name) for field in fields(Feed)]
    return {row.item: Feed(*row) for row in connection.execute(select(*columns).filter_by(source_id=source_id))}


def save_feed(connection: Connection, source_id: int, feed: Feed) -> None:
    values = asdict(feed) | {"source_id": source_id, "checked_at": get_utc_now()}
    update_row = update(models.Feed).filter_by(source_id=source_id, item=feed.item).values(values)
    if not connection.execute(update_row).rowcount:
        connection.execute(insert(models.Feed).values(values))


def delete_feed(connection: Connection, source_id: int, item: str) -> None:
    connection.execute(delete(models.Feed).filter_by(source_id=source_id, item=item))


def load_source_statuses(connection: Connection) -> list[SourceStatus]:
    statuses = [SourceStatus(**row) for row in connection.execute(OPERATIONS_VIEWS["source_status"][1]).mappings()]
    return sorted(statuses, key=lambda status: (status.source, status.item or ""))
