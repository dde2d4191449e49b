"""The metrics page of a dataset: its leaderboards, their history, and the runs that are out of date."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection

from gapdb.domain.corpus import Rejection
from gapdb.domain.reports import Leaderboard
from gapdb.domain.runs import DEFAULT_SETTINGS, Run, Version
from gapdb.domain.source_status import SourceStatus
from gapdb.services.datasets import find_current_version
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.reporting.leaderboards import (
    LAYOUTS,
    RunGroup,
    build_group_leaderboards,
    format_system_name,
    group_comparable_runs,
    select_main_scope,
)
from gapdb.store.corpus_reader import load_rejections
from gapdb.store.database import Database
from gapdb.store.registrations import load_source_statuses
from gapdb.store.runs import load_current_runs, load_dataset_runs
from gapdb.store.scores import load_scores
from gapdb.store.versions import get_version
from gapdb.systems.registry import list_installed_systems

MAX_LISTED_RUNS = 100

Series = list[tuple[str, list[tuple[int, float]]]]
"""The lines of a chart: each a name and its points."""


@dataclass(frozen=True)
class DatasetDashboard:
    version: Version
    boards: list[Leaderboard]
    repeatable_systems: list[str]
    """The systems with a stale run that `rerun_stale_systems` repeats."""
    unrepeatable_systems: list[str]
    """The others, whose code, predictions file or settings only the user has."""
    history: dict[str, Series]
    """By ranking metric: its value on each version, for each system and settings."""
    runs: list[tuple[Run, int]]
    """The latest `MAX_LISTED_RUNS`, newest first, each with its version number."""
    run_count: int
    rejections: list[Rejection]
    failed_sources: list[SourceStatus]


def load_dataset_dashboard(database: Database, dataset_id: int) -> DatasetDashboard:
    version = find_current_version(database, dataset_id)
    with database.begin_read() as connection:
        runs = load_dataset_runs(connection, dataset_id)
        listed_runs = runs[-MAX_LISTED_RUNS:]
        version_ids = {run.version_id for run in listed_runs}
        version_numbers = {version_id: get_version(connection, version_id).number for version_id in version_ids}
        groups = group_comparable_runs(connection, load_current_runs(connection, dataset_id))
        repeatable_systems = _list_repeatable_systems(groups)
        stale_systems = [run.system for group in groups if group.stale_reason for run in group.runs]
        statuses = load_source_statuses(connection)
        return DatasetDashboard(
            version,
            build_group_leaderboards(connection, groups),
            repeatable_systems,
            [system for system in stale_systems if system not in repeatable_systems],
            _load_history(connection, runs),
            [(run, version_numbers[run.version_id]) for run in reversed(listed_runs)],
            len(runs),
            load_rejections(connection, version),
            [status for status in statuses if status.problem and status.dataset == version.dataset],
        )


def rerun_stale_systems(database: Database, dataset_id: int) -> int:
    """Run each installed system whose current run is stale on the dataset as it is now. Return `dataset_id`."""
    version = find_current_version(database, dataset_id)
    with database.begin_read() as connection:
        systems = _list_repeatable_systems(group_comparable_runs(connection, load_current_runs(connection, dataset_id)))
    if systems:
        Pipeline(database, [version], [find_system(system) for system in systems]).run()
    return dataset_id


def _list_repeatable_systems(groups: list[RunGroup]) -> list[str]:
    stale_runs = [run for group in groups if group.stale_reason for run in group.runs]
    installed_systems = list_installed_systems() if stale_runs else {}
    return [run.system for run in stale_runs if run.system in installed_systems and run.settings == DEFAULT_SETTINGS]


def _load_history(connection: Connection, runs: list[Run]) -> dict[str, Series]:
    """A line joins one system at one settings across versions, taking its latest run of each."""
    latest_ids = {(run.system, run.settings, run.version_id): run.id for run in runs if run.status == "finished"}
    history = {}
    for layout in LAYOUTS.values():
        scores = load_scores(connection, layout.table, latest_ids.values(), {"subset": "all"})
        scope, points_by_name = select_main_scope(scores), defaultdict(list)
        for row in scores:
            if scope.items() <= row.items() and row[layout.ranked_by] is not None:
                name = f"{format_system_name(row['system'], row['settings'])} {row.get('split', '')}".strip()
                points_by_name[name].append((row["version"], row[layout.ranked_by]))
        if series := [(name, sorted(points)) for name, points in points_by_name.items() if len(points) > 1]:
            history[layout.ranked_by] = series
    return history
