"""Runs and sweeps."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.reports import Leaderboard
from gapdb.domain.settings import Settings
from gapdb.flows.launcher import run_pipeline_flows
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.ingestion.reading import ReadOptions
from gapdb.services.pipeline import experiments
from gapdb.services.pipeline.experiment_sources import SourceSelection, SourceSpecifier
from gapdb.services.pipeline.system_factory import SystemSpecifier
from gapdb.util.console import strip_control_characters

File = str | Path
Systems = Sequence[SystemSpecifier] | SystemSpecifier


@add_remedy_notes
def run(
    *sources: SourceSpecifier,
    systems: Systems = (),
    settings: Settings | Mapping[str, object] | None = None,
    key: File | None = None,
    name: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[Any, str] | None = None,
    splits: Mapping[Any, str] | None = None,
    refit: bool = False,
    dask: str | None = None,
    data: File | None = None,
    db: DatabaseTarget = None,
) -> list[Leaderboard]:
    """Run the Prefect flow from ingest to metrics on `sources`: files, datasets' names or a DataFrame.

    `systems` holds names, files of predictions, classes or instances; by default, every system that applies.
    `labels` and `splits` rename the sources' values. At default settings, the sources are registered for `refresh`.
    """
    options = _build_read_options(key, name, sheet, columns, data)
    selection = SourceSelection(sources, options, labels or {}, splits or {})
    run_pipeline = partial(run_pipeline_flows, dask=dask)
    return experiments.run_experiment(
        selection, _list_systems(systems), _build_settings(settings), refit, db, run_pipeline, _print_detail
    )


@add_remedy_notes
def sweep(
    setting: str,
    values: Iterable[Any],
    *sources: SourceSpecifier,
    systems: Systems = (),
    settings: Settings | Mapping[str, object] | None = None,
    key: File | None = None,
    name: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[Any, str] | None = None,
    splits: Mapping[Any, str] | None = None,
    out: File | None = None,
    force: bool = False,
    data: File | None = None,
    db: DatabaseTarget = None,
) -> list[Leaderboard]:
    """Run once for each of `values` of a setting, or of a custom system's parameter. `out` gets the curves."""
    options = _build_read_options(key, name, sheet, columns, data)
    selection = SourceSelection(sources, options, labels or {}, splits or {})
    output_path = Path(out) if out else None
    return experiments.run_sweep(
        setting,
        values,
        selection,
        _list_systems(systems),
        _build_settings(settings),
        output_path,
        force,
        db,
        _print_detail,
    )


@add_remedy_notes
def delete_runs(*run_ids: int, db: DatabaseTarget = None) -> None:
    """Delete runs with their suggestions and metrics. Cached analyses and teachers' marks stay."""
    with Database(db, create=False) as database:
        experiments.delete_runs(database, run_ids)


def _build_read_options(
    key: File | None, name: str | None, sheet: str | None, columns: Mapping[str, str] | None, data: File | None
) -> ReadOptions:
    key_path, data_path = (Path(path) if path else None for path in (key, data))
    return ReadOptions(key=key_path, name=name, columns=dict(columns or {}), sheet=sheet, data=data_path)


def _print_detail(line: str) -> None:
    print(strip_control_characters(line), file=sys.stderr)


def _build_settings(settings: Settings | Mapping[str, object] | None) -> Settings:
    return settings if isinstance(settings, Settings) else Settings().with_values(settings or {})


def _list_systems(systems: Systems) -> Sequence[SystemSpecifier]:
    return list(systems) if isinstance(systems, Iterable) and not isinstance(systems, str) else [systems]
