"""Refreshes one source, or one file of a directory: check, import, then run the systems."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gapdb.domain.checks import CheckResult, SourceExpectations
from gapdb.domain.corpus import Answer, Batch, Rejection
from gapdb.domain.errors import ConfirmationRequiredError
from gapdb.domain.runs import Run, Version
from gapdb.domain.schedules import format_duration
from gapdb.domain.settings import SETTING_TYPES
from gapdb.domain.source_status import Outcome, RefreshAttempt
from gapdb.models.base import get_utc_now
from gapdb.services.ingestion.importing import find_target_version, ingest_source
from gapdb.services.ingestion.quality_gates import evaluate_custom_checks, evaluate_quality_gates, find_new_failures
from gapdb.services.ingestion.reading import Source, read_source
from gapdb.services.pipeline.run_config import RunConfig
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import bind_parameters
from gapdb.services.refresh.alerts import open_alert, resolve_alert
from gapdb.services.refresh.failures import TaskRunner, classify_error, format_problem
from gapdb.services.refresh.metric_checks import check_metrics, load_previous_metrics
from gapdb.services.refresh.source_discovery import SourceItem
from gapdb.services.refresh.source_registration import resolve_registered_systems
from gapdb.services.review.final_marks import find_marking_run
from gapdb.services.review.marking_system import resolve_marking_system
from gapdb.sources.expectation_files import read_expectations
from gapdb.sources.validation import apply_row_checks, require_answers
from gapdb.store.alerts import Alert, format_item_subject
from gapdb.store.checks import delete_import_check_results, save_check_results
from gapdb.store.corpus_reader import load_entries, load_rejections
from gapdb.store.database import Database
from gapdb.store.refresh_history import replace_held_rejections, save_attempt
from gapdb.store.registrations import Feed, Registration, load_registrations, save_feed
from gapdb.store.reviews import count_reviews
from gapdb.store.versions import load_current_versions
from gapdb.systems.registry import BUILT_IN
from gapdb.util.hashing import compute_digest, hash_file
from gapdb.util.version import VERSION

MAX_HELD_REJECTIONS = 1_000
ALERT_OUTCOMES = ("failed", "stale", "missing")

PipelineRunner = Callable[[Pipeline], list[Run]]


@dataclass
class ItemRefresh:
    """The state of one attempt. `save` writes it to the feed, the history and the alerts."""

    database: Database
    source_id: int
    registration: Registration
    feed: Feed
    check_results: list[CheckResult] = field(default_factory=list)
    version: Version | None = None
    """The version that this attempt stored or ran."""
    refit: bool = False
    _held_rejections: Sequence[Rejection] = ()

    def __post_init__(self) -> None:
        self.attempt = RefreshAttempt(self.source_id, self.registration.display_name, self.feed.item, get_utc_now())
        self.attempt.dataset_id, self.attempt.outcome = self.feed.dataset_id, "unchanged"
        self.feed = replace(self.feed, held_digest=None)

    @cached_property
    def options(self) -> dict[str, Any]:
        return json.loads(self.registration.options)

    @property
    def has_failed(self) -> bool:
        return self.attempt.outcome == "failed"

    def ingest(self, item: SourceItem, accepted_names: Sequence[str], run_task: TaskRunner) -> None:
        """Import `item` if its bytes have changed. Unchanged bytes undo no deletion and no edit of the key."""
        content_digest, modified_at = item.compute_content_digest(), item.get_modification_time()
        expectations_path = Path(self.options["expectations"]) if "expectations" in self.options else None
        checks_digest = hash_file(expectations_path) if expectations_path else None
        is_changed = content_digest != self.feed.content_digest
        if is_changed or (checks_digest and checks_digest != self.feed.checks_digest):
            expectations = read_expectations(expectations_path) if expectations_path else SourceExpectations()
            source = read_source(item.source, item.options)
            is_accepted = self.matches([content_digest], accepted_names)
            self._start()
            try:
                if is_changed:
                    run_task(f"check and import {item.name}", lambda: self._import(source, expectations, is_accepted))
                else:
                    run_task(f"check {item.name}", lambda: self._check_again(source, expectations, is_accepted))
            except ConfirmationRequiredError:
                self.feed = replace(self.feed, held_digest=content_digest)
                raise
            self.attempt.outcome = "ok"
        changed_at = modified_at if is_changed else min(modified_at, self.feed.changed_at or modified_at)
        self.feed = replace(
            self.feed, content_digest=content_digest, checks_digest=checks_digest, changed_at=changed_at
        )
        if is_changed:
            with self.database.begin_write() as connection:
                save_feed(connection, self.source_id, self.feed)

    def run_systems(self, run_pipeline: PipelineRunner, max_metric_drop: float) -> None:
        """Run the source's systems on the dataset's current version, unless none of their inputs has changed."""
        with self.database.begin_read() as connection:
            versions = {version.dataset_id: version for version in load_current_versions(connection).values()}
            if not (version := versions.get(self.feed.dataset_id or 0)):
                return
            self.attempt.version = version.number
            runs_digest = self._compute_runs_digest(version, count_reviews(connection, version.dataset_id))
            if runs_digest == self.feed.runs_digest and not self.refit:
                return
            previous_metrics = load_previous_metrics(connection, version)
        self._start()
        systems, settings = resolve_registered_systems(self.options)
        runs = run_pipeline(
            Pipeline(self.database, [version], systems, [settings], self.refit, include_current_systems=True)
        )
        runs += self._run_marking_system(run_pipeline, version, runs)
        with self.database.begin_write() as connection:
            self.check_results += check_metrics(
                connection, self.source_id, version, runs, previous_metrics, max_metric_drop
            )
        self.version, self.attempt.outcome = self.version or version, "ok"
        self.feed = replace(self.feed, runs_digest=runs_digest, refreshed_at=get_utc_now())

    def check_freshness(self, max_age_seconds: float) -> None:
        if self.feed.changed_at is None:
            return
        age_seconds = (get_utc_now() - self.feed.changed_at).total_seconds()
        is_fresh = age_seconds <= max_age_seconds
        self.check_results.append(
            CheckResult("age_seconds", "freshness", "source", "critical", is_fresh, age_seconds, None, max_age_seconds)
        )
        if not is_fresh and not self.has_failed:
            age, limit = map(format_duration, (age_seconds, max_age_seconds))
            self.set_problem("stale", "stale", f"the source has not changed for {age}; the limit is {limit}")

    def matches(self, aliases: Sequence[str], names: Sequence[str]) -> bool:
        """Return whether `names` holds this item, its source or one of `aliases`."""
        own_names = {self.registration.location, self.registration.display_name, self.feed.item, *aliases}
        return not own_names.isdisjoint(names)

    def fail(self, error: Exception) -> None:
        self.set_problem("failed", *classify_error(error), format_problem(error))

    def set_problem(self, outcome: Outcome, category: str, cause: str, problem: str | None = None) -> None:
        attempt = self.attempt
        attempt.outcome, attempt.category, attempt.cause, attempt.problem = outcome, category, cause, problem or cause

    def describe(self) -> str:
        """Return the outcome in words that quote no cell."""
        attempt = self.attempt
        if attempt.cause:
            return f"{attempt.item} {'failed' if self.has_failed else f'is {attempt.outcome}'}: {attempt.cause}"
        if self.version is None:
            return f"{attempt.item} is {attempt.outcome}"
        if attempt.rows_added is None:
            return f"{self.version.dataset}: updated the runs of version {self.version.number}"
        return (
            f"{self.version.dataset}: stored version {self.version.number} ({attempt.rows_added:,} added, "
            f"{attempt.rows_changed:,} changed, {attempt.rows_removed:,} removed, {attempt.rows_rejected:,} rejected)"
        )

    def save(self) -> None:
        attempt, subject = self.attempt, format_item_subject(self.source_id, self.feed.item)
        attempt.finished_at = get_utc_now()
        if attempt.outcome == "unchanged" and self.feed.problem:  # a recovery, which the history keeps
            attempt.outcome = "ok"
        with self.database.begin_write() as connection:
            # The source may have been forgotten, or its dataset deleted, during the attempt.
            if not (is_registered := self.source_id in load_registrations(connection)):
                attempt.source_id = None
            if attempt.dataset_id not in {version.dataset_id for version in load_current_versions(connection).values()}:
                attempt.dataset_id, self.version, self.feed = None, None, replace(self.feed, dataset_id=None)
            attempt.id = save_attempt(connection, attempt)
            save_check_results(connection, self.check_results, self.version, attempt.id)
            if attempt.outcome != "unchanged":
                replace_held_rejections(connection, attempt, self._held_rejections[:MAX_HELD_REJECTIONS])
            if is_registered:
                save_feed(
                    connection, self.source_id, replace(self.feed, problem=attempt.problem, outcome=attempt.outcome)
                )
            if is_registered and attempt.outcome in ALERT_OUTCOMES:
                open_alert(connection, Alert(subject, self.source_id, attempt.outcome, self.describe()))
            else:
                resolve_alert(connection, subject, f"{attempt.item} has recovered")

    def _run_marking_system(self, run_pipeline: PipelineRunner, version: Version, runs: list[Run]) -> list[Run]:
        """Run the system whose marks count for the quiz, unless `runs` includes it, so that late answers get marks."""
        with self.database.begin_read() as connection:
            marking_run = find_marking_run(connection, version.dataset_id)
        if not marking_run or any(
            (run.system, run.settings) == (marking_run.system, marking_run.settings) for run in runs
        ):
            return []
        system, settings = resolve_marking_system(self.database, version.dataset_id)
        systems, settings = bind_parameters([system], settings)
        return run_pipeline(Pipeline(self.database, [version], systems, [settings]))

    def _start(self) -> None:
        """Store the attempt as `running`, so that the history shows it if the process is killed."""
        with self.database.begin_write() as connection:
            self.attempt.id = save_attempt(connection, replace(self.attempt, outcome="running"))

    def _import(self, source: Source, expectations: SourceExpectations, is_accepted: bool) -> None:
        checked, stored_version = apply_row_checks(source.batch), find_target_version(self.database, source)
        stored_answers, stored_rejections = self._load_version(stored_version)
        batch, self.check_results = checked.batch, list(checked.results)
        self._held_rejections = batch.rejections
        self._count_rows(stored_answers, batch.answers, batch.rejections)
        if stored_version:
            self.attempt.dataset_id = stored_version.dataset_id
        require_answers(batch)
        if source.kind != "public":  # its files are verified by their checksums
            self.check_results += evaluate_quality_gates(batch, stored_answers, stored_rejections, expectations.limits)
        self.check_results += evaluate_custom_checks(batch, expectations)
        if not is_accepted:
            self._enforce_checks(batch, stored_rejections)
        version = self.version = ingest_source(self.database, replace(source, confirmed=is_accepted))
        with self.database.begin_write() as connection:
            delete_import_check_results(connection, version, self.attempt.started_at)
        self._held_rejections = ()
        self._count_rows(stored_answers, *self._load_version(version))
        self.attempt.dataset_id, self.attempt.version = version.dataset_id, version.number
        self.feed = replace(self.feed, dataset_id=version.dataset_id, runs_digest="")

    def _check_again(self, source: Source, expectations: SourceExpectations, is_accepted: bool) -> None:
        """Apply a changed expectations file to bytes that are already stored."""
        checked = apply_row_checks(source.batch)
        self.check_results = [*checked.results, *evaluate_custom_checks(checked.batch, expectations)]
        if not is_accepted:
            self._enforce_checks(checked.batch, checked.batch.failures)

    def _enforce_checks(self, batch: Batch, stored_rejections: Sequence[Rejection]) -> None:
        if not (failed := [result.describe() for result in self.check_results if result.is_blocking]):
            return
        error = ConfirmationRequiredError(f"held back: {'. '.join(failed)}", parameter="accept")
        if failures := find_new_failures(batch, stored_rejections):
            reason, count = Counter(failure.reason for failure in failures).most_common(1)[0]
            location = next(failure.place for failure in failures if failure.reason == reason)
            # A note reaches the status but not the cause, since a reason may quote a cell.
            error.add_note(f"{location}: {reason}" + (f" (and {count - 1:,} more)" if count > 1 else ""))
        raise error

    def _load_version(self, version: Version | None) -> tuple[list[Answer], list[Rejection]]:
        if version is None:
            return [], []
        with self.database.begin_read() as connection:
            return [entry.answer for entry in load_entries(connection, version)], load_rejections(connection, version)

    def _count_rows(self, before: Sequence[Answer], after: Sequence[Answer], rejections: Sequence[Rejection]) -> None:
        stored, attempt = {answer.name: answer for answer in before}, self.attempt
        kept = [answer for answer in after if answer.name in stored]
        attempt.rows_added, attempt.rows_removed = len(after) - len(kept), len(stored) - len(kept)
        attempt.rows_changed = sum(_has_changed(stored[answer.name], answer) for answer in kept)
        attempt.rows_rejected = len(rejections)

    def _compute_runs_digest(self, version: Version, review_count: int) -> str:
        """Hash the runs' inputs, with the contents of predictions files, users' systems and files in the settings."""
        specifiers, values = self.options.get("systems", []), self.options.get("settings", {})
        inputs: list[object] = [*specifiers]
        if values or not set(specifiers) <= BUILT_IN.keys():  # otherwise no system needs to be imported
            systems, settings = resolve_registered_systems(self.options)
            inputs += [json.dumps(values), settings.get_signature(*sorted(values.keys() & SETTING_TYPES.keys()))]
            inputs += [RunConfig(system, settings).digest for system in systems]
        return compute_digest(VERSION, inputs, version.id, version.content_digest, review_count)


def _has_changed(stored: Answer, new: Answer) -> bool:
    """A teacher's mark that only the stored answer has was given in the review, and is not a change."""
    return (
        any(getattr(stored, name) != getattr(new, name) for name in ("text", "marks", "label", "gaps", "split"))
        or (stored.key.references, stored.key.max_points) != (new.key.references, new.key.max_points)
        or new.teacher_mark not in (None, stored.teacher_mark)
    )
