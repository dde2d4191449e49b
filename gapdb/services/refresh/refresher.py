"""Brings the registered sources up to date. A failed source keeps its last good version and stops no other."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from gapdb.domain.errors import GapdbError, NotFoundError
from gapdb.models.base import get_utc_now
from gapdb.services.ingestion.reading import UnexpectedMarkSheetError
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.refresh.alerts import PublishError, open_alert, resolve_alert, send_pending_alerts
from gapdb.services.refresh.failures import TaskRunner, classify_error, format_problem, run_with_retries
from gapdb.services.refresh.item_refresh import ItemRefresh, PipelineRunner
from gapdb.services.refresh.options import RefreshOptions, RefreshRequest
from gapdb.services.refresh.source_discovery import open_source_items
from gapdb.services.refresh.source_registration import register_source
from gapdb.services.reporting.snapshots import check_snapshot_path, publish_snapshot
from gapdb.store import registrations as store
from gapdb.store.alerts import Alert, format_item_subject
from gapdb.store.database import Database
from gapdb.store.refresh_history import delete_unchanged_attempts, mark_interrupted_attempts
from gapdb.store.registrations import Feed, Registration

logger = logging.getLogger(__name__)

UNCHANGED_ATTEMPT_RETENTION = timedelta(days=30)
PUBLISH_SUBJECT = "publish"


def check_refresh_options(database: Database, options: RefreshOptions) -> None:
    """Raise now the errors that would otherwise come after the refresh."""
    if options.publish:
        check_snapshot_path(database, Path(options.publish))


@dataclass(frozen=True)
class Refresher:
    """`refresh_all` runs the phases in this process. The refresh flow runs the same phases as subflows and tasks."""

    database: Database
    options: RefreshOptions = field(default_factory=RefreshOptions)
    request: RefreshRequest = field(default_factory=RefreshRequest)
    run_task: TaskRunner = run_with_retries

    def refresh_all(self) -> None:
        with self.lock_sources() as registrations:
            for source_id, registration in registrations.items():
                self.complete_source(self.ingest_source(source_id, registration), Pipeline.run)
            self.publish_and_notify()

    @contextmanager
    def lock_sources(self) -> Iterator[dict[int, Registration]]:
        """Hold the refresh lock, and yield the requested registrations by id."""
        with self.database.lock_refresh():
            with self.database.begin_write() as connection:
                mark_interrupted_attempts(connection)
                delete_unchanged_attempts(connection, get_utc_now() - UNCHANGED_ATTEMPT_RETENTION)
                if (seconds := self.options.stale_after_seconds) is not None:
                    for registration in store.load_registrations(connection).values():
                        register_source(connection, registration.location, {"stale_after": seconds})
                registrations = store.load_registrations(connection)
            yield _select_sources(registrations, self.request.sources)

    def ingest_source(self, source_id: int, registration: Registration) -> list[ItemRefresh]:
        """Check and import each item of the source. Pass the result to `complete_source`."""
        with self.database.begin_read() as connection:
            feeds = store.load_feeds(connection, source_id)

        def start_item(name: str) -> ItemRefresh:
            refresh = ItemRefresh(self.database, source_id, registration, feeds.pop(name, Feed(name)))
            refresh.refit = refresh.matches([], self.request.refit)
            return refresh

        refreshes = []
        try:
            with open_source_items(registration, self.run_task) as items:
                for item in items:
                    refresh = start_item(item.name)
                    try:
                        refresh.ingest(item, self.request.accept, self.run_task)
                    except Exception as error:
                        if isinstance(error, UnexpectedMarkSheetError) and registration.kind == "folder":
                            feeds[item.name] = refresh.feed
                            continue
                        refresh.fail(error)
                    refreshes.append(refresh)
        except (GapdbError, OSError) as error:
            refresh = start_item(registration.display_name)
            refresh.fail(error)
            return [refresh]
        refreshes += self._handle_absent_items(source_id, registration, feeds, refreshes)
        return refreshes

    def ingest_named_source(self, name: str) -> list[list[ItemRefresh]]:
        """Call `ingest_source` on each source called `name`. URLs that differ only in their query share a name."""
        with self.database.begin_read() as connection:
            registrations = _select_sources(store.load_registrations(connection), [name])
        return [self.ingest_source(source_id, registration) for source_id, registration in registrations.items()]

    def complete_source(self, refreshes: list[ItemRefresh], run_pipeline: PipelineRunner | None) -> None:
        """Run the systems unless `run_pipeline` is None, check the source's freshness, and record each attempt."""
        present = [refresh for refresh in refreshes if refresh.attempt.outcome != "missing"]
        newest = max(present, key=lambda refresh: refresh.feed.changed_at or datetime.min, default=None)
        for refresh in refreshes:
            if run_pipeline and refresh.attempt.outcome not in ("failed", "missing"):
                try:
                    refresh.run_systems(run_pipeline, self.options.metric_drop)
                except Exception as error:  # including any bug in a user's system
                    refresh.fail(error)
            if refresh is newest and "stale_after" in refresh.options:
                refresh.check_freshness(refresh.options["stale_after"])
            refresh.save()
            logger.log(_get_log_level(refresh), "%s", refresh.describe())
            for result in refresh.check_results:
                if not result.success and result.severity == "warning":
                    logger.warning("%s: %s", refresh.feed.item, result.describe())

    def publish_and_notify(self) -> None:
        """Publish the snapshot unless a source has failed, then send the alerts, also if publishing fails."""
        try:
            if self.options.publish:
                self._publish_snapshot(Path(self.options.publish))
        finally:
            if self.options.notify:
                self.run_task("send alerts", lambda: send_pending_alerts(self.database, self.options.notify))

    def _handle_absent_items(
        self, source_id: int, registration: Registration, feeds: dict[str, Feed], present: list[ItemRefresh]
    ) -> list[ItemRefresh]:
        """Return an attempt for each of `feeds` whose dataset has lost its last file, and delete the other feeds."""
        present_dataset_ids, refreshes = {None, *(refresh.feed.dataset_id for refresh in present)}, []
        for name, feed in feeds.items():
            if feed.dataset_id in present_dataset_ids:
                with self.database.begin_write() as connection:
                    store.delete_feed(connection, source_id, name)
                    resolve_alert(connection, format_item_subject(source_id, name), f"{name} is no longer a problem")
            elif feed.outcome != "missing":
                refreshes.append(refresh := ItemRefresh(self.database, source_id, registration, feed))
                refresh.set_problem("missing", "missing", "the file has disappeared; its dataset stays")
        return refreshes

    def _publish_snapshot(self, path: Path) -> None:
        with self.database.begin_read() as connection:
            has_failure = any(status.status == "failed" for status in store.load_source_statuses(connection))
        if has_failure:
            logger.warning("%s was not replaced, since a source has failed.", path)
            return
        try:
            anonymous = self.options.anonymous
            self.run_task(f"publish {path}", lambda: publish_snapshot(self.database, path, anonymous=anonymous))
        except (GapdbError, OSError) as error:
            message = f"{path} could not be published: {classify_error(error)[1]}"
            with self.database.begin_write() as connection:
                open_alert(connection, Alert(PUBLISH_SUBJECT, None, "publish", message))
            raise PublishError(f"{path} could not be published: {format_problem(error)}") from error
        with self.database.begin_write() as connection:
            resolve_alert(connection, PUBLISH_SUBJECT, f"{path} is published again")
        logger.info("Published %s", path)


def _get_log_level(refresh: ItemRefresh) -> int:
    if refresh.attempt.cause:
        return logging.WARNING
    return logging.DEBUG if refresh.attempt.outcome == "unchanged" else logging.INFO


def _select_sources(registrations: dict[int, Registration], names: Sequence[str]) -> dict[int, Registration]:
    """Return the registrations whose location or display name is in `names`, or all if that is empty."""
    selected: dict[int, Registration] = {}
    for name in names:
        matches = {
            source_id: registration
            for source_id, registration in registrations.items()
            if name in (registration.location, registration.display_name)
        }
        if not matches:
            raise NotFoundError("a requested source is not registered", operation="status")
        selected |= matches
    return selected or registrations
