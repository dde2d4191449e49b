"""The refresh status and history of registered sources."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Outcome = Literal["running", "ok", "unchanged", "failed", "stale", "missing"]
FAILURE_STATUSES = ("failed", "stale")
"""The statuses for which a refresh exits with 1."""


@dataclass(frozen=True)
class SourceStatus:
    source: str
    kind: str
    item: str | None
    """The file, for a source that is a directory; otherwise the same as `source`."""
    dataset: str | None
    version: int | None
    status: str
    """`ok`, `failed`, `stale`, `missing`, or `waiting` for its first refresh or its first file."""
    problem: str | None
    checked_at: datetime | None
    refreshed_at: datetime | None
    changed_at: datetime | None = None
    held_digest: str | None = None
    """Identifies the content that is held back until it is accepted."""


@dataclass
class RefreshAttempt:
    """One attempt to refresh a source, or one file of a directory."""

    source_id: int | None
    source: str
    item: str
    started_at: datetime
    id: int | None = None
    dataset_id: int | None = None
    version: int | None = None
    finished_at: datetime | None = None
    outcome: Outcome = "running"
    category: str | None = None
    cause: str | None = None
    """The failure in words that quote no cell, for logs, Prefect and alerts."""
    problem: str | None = None
    """The full error message, which may quote a cell."""
    rows_added: int | None = None
    rows_changed: int | None = None
    rows_removed: int | None = None
    rows_rejected: int | None = None
