"""The source layer: registered sources, the attempts to refresh them, check results and open alerts."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from gapdb.models.base import Base, build_key_column, build_parent_key, check_one_of, get_utc_now


class Registration(Base):
    """A registered source. `gapdb sql` and snapshots omit this table, since a URL may hold a token."""

    __tablename__ = "sources"
    __table_args__ = (check_one_of("kind", "public", "file", "folder", "url"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    location: Mapped[str] = mapped_column(unique=True)
    place: Mapped[str] = mapped_column(doc="The location for display: a URL without its query.")
    kind: Mapped[str]
    options: Mapped[str] = mapped_column(doc="JSON of the options that it was registered with.")


class Feed(Base):
    """The state of a source, or of one file of a directory, after the last refresh."""

    __tablename__ = "feeds"
    source_id: Mapped[int] = build_parent_key("sources", key=True)
    item: Mapped[str] = build_key_column()
    # The row outlives its dataset, so that an unchanged file does not restore a deleted quiz.
    dataset_id: Mapped[int | None] = mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"), index=True)
    content_digest: Mapped[str] = mapped_column(doc="Of the bytes that were last stored, with their key.")
    runs_digest: Mapped[str] = mapped_column(doc="Of all other inputs of the last runs.")
    problem: Mapped[str | None]
    checked_at: Mapped[datetime]
    refreshed_at: Mapped[datetime | None]
    outcome: Mapped[str | None] = mapped_column(doc="Of the last attempt.")
    changed_at: Mapped[datetime | None] = mapped_column(doc="When the stored bytes were written.")
    checks_digest: Mapped[str | None] = mapped_column(doc="Of the expectations file that the stored bytes passed.")
    held_digest: Mapped[str | None] = mapped_column(doc="Of the bytes that are held back until they are accepted.")


class RefreshAttempt(Base):
    """One attempt to refresh a source, or one file of a directory."""

    __tablename__ = "refresh_attempts"
    __table_args__ = (
        check_one_of("outcome", "running", "ok", "unchanged", "failed", "stale", "missing"),
        Index(None, "source_id", "item", "id"),
    )
    id: Mapped[int] = mapped_column(primary_key=True)
    source_id: Mapped[int | None] = mapped_column(ForeignKey("sources.id", ondelete="SET NULL"))
    source: Mapped[str]
    item: Mapped[str]
    dataset_id: Mapped[int | None] = mapped_column(ForeignKey("datasets.id", ondelete="SET NULL"), index=True)
    version: Mapped[int | None]
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]
    outcome: Mapped[str]
    category: Mapped[str | None] = mapped_column(doc="The kind of failure, such as `held_back` or `unreachable`.")
    cause: Mapped[str | None] = mapped_column(doc="The failure in words that quote no cell.")
    problem: Mapped[str | None] = mapped_column(doc="The full error message, which may quote a cell.")
    rows_added: Mapped[int | None]
    rows_changed: Mapped[int | None]
    rows_removed: Mapped[int | None]
    rows_rejected: Mapped[int | None]


class RefreshRejection(Base):
    """A rejected row of a file that is held back. Those of stored versions are in `rejected_rows`."""

    __tablename__ = "refresh_rejections"
    attempt_id: Mapped[int] = build_parent_key("refresh_attempts", key=True)
    position: Mapped[int] = build_key_column()
    place: Mapped[str]
    reason: Mapped[str]


class ExpectationResult(Base):
    """The result of one data check, on a stored version, a refresh attempt or both."""

    __tablename__ = "expectation_results"
    __table_args__ = (check_one_of("severity", "critical", "warning"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    attempt_id: Mapped[int | None] = build_parent_key("refresh_attempts")
    version_id: Mapped[int | None] = build_parent_key("dataset_versions")
    checked_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    name: Mapped[str]
    expectation: Mapped[str]
    scope: Mapped[str] = mapped_column(doc="`row`, `batch`, `custom`, `source` or `metric`.")
    severity: Mapped[str]
    success: Mapped[bool]
    observed_value: Mapped[float | None]
    min_value: Mapped[float | None]
    max_value: Mapped[float | None]
    row_count: Mapped[int | None]
    unexpected_count: Mapped[int | None]


class Alert(Base):
    """An open alert. The row is deleted once its recovery has been announced."""

    __tablename__ = "alerts"
    subject: Mapped[str] = build_key_column()
    source_id: Mapped[int | None] = build_parent_key("sources")
    kind: Mapped[str]
    message: Mapped[str]
    baseline: Mapped[float | None] = mapped_column(doc="A metric's value before it fell.")
    is_sent: Mapped[bool]
    is_resolved: Mapped[bool]
