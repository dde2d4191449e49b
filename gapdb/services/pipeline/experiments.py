"""Runs systems on sources and returns their leaderboards: once, or for each value of a setting."""

import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from gapdb.domain.errors import ParameterError
from gapdb.domain.reports import Leaderboard
from gapdb.domain.runs import Run
from gapdb.domain.settings import SETTING_TYPES, Settings
from gapdb.exports.files import check_output_path, write_text
from gapdb.services.database import Database, DatabaseTarget, get_database_path
from gapdb.services.ingestion.import_summary import format_import_summary
from gapdb.services.ingestion.reading import Source
from gapdb.services.pipeline.experiment_sources import SourceSelection, read_sources
from gapdb.services.pipeline.run_config import find_applicable_systems
from gapdb.services.pipeline.runner import Pipeline
from gapdb.services.pipeline.system_factory import SystemSpecifier, bind_parameters, find_system, get_parameter_names
from gapdb.services.refresh.source_registration import compute_content_digests, register_run_sources
from gapdb.services.reporting.leaderboards import build_leaderboards
from gapdb.store.corpus_reader import load_entries, load_rejections
from gapdb.store.runs import delete_run
from gapdb.systems.registry import NamedSystem

logger = logging.getLogger(__name__)


def run_experiment(
    selection: SourceSelection,
    specifiers: Sequence[SystemSpecifier],
    settings: Settings,
    refit: bool,
    db: DatabaseTarget,
    run_pipeline: Callable[[Pipeline], list[Run]],
    report_detail: Callable[[str], None],
) -> list[Leaderboard]:
    """Run the systems `specifiers`, or all that apply, through `run_pipeline`.

    Files and public datasets that are run with built-in systems at default settings are registered for refreshes.
    `report_detail` receives each skipped row and note, which may quote a cell and so is not logged.
    """
    systems, settings = _prepare_systems(list(map(find_system, specifiers)), settings)
    paths, options = selection.distinct_specifiers, selection.options
    is_registered = (
        selection.is_refreshable and settings == Settings() and all(system.is_built_in for system in systems)
    )
    # Hashed before they are read, so that a file that changes meanwhile is refreshed.
    content_digests = compute_content_digests(paths, options) if is_registered else {}
    sources = read_sources(selection, db)
    with Database(db) as database:
        pipeline = Pipeline(database, sources, systems, [settings], refit)
        if (runs := pipeline.find_finished_runs()) is None:
            runs = run_pipeline(pipeline)
        else:
            logger.info("Nothing has changed since the last run.")
        register_run_sources(pipeline, paths, options, content_digests)
        _report_imports(pipeline, sources, report_detail)
        with database.begin_read() as connection:
            return build_leaderboards(connection, runs)


def run_sweep(
    name: str,
    values: Iterable[Any],
    selection: SourceSelection,
    specifiers: Sequence[SystemSpecifier],
    settings: Settings,
    output_path: Path | None,
    force: bool,
    db: DatabaseTarget,
    report_detail: Callable[[str], None],
) -> list[Leaderboard]:
    """Run once for each of `values` of the setting or parameter `name`, and plot the curves in `output_path`."""
    if output_path:
        input_paths = [source for source in selection.specifiers if isinstance(source, (str, Path))]
        check_output_path(output_path, force, (*input_paths, get_database_path(db)))
    name, requested_systems = name.replace("-", "_"), list(map(find_system, specifiers))
    if isinstance(values, str) or not (variants := [settings.with_values({name: value}) for value in values]):
        raise ParameterError(f"give a list of one or more values for {name}")
    sources = read_sources(selection, db)
    # Every value is validated before the first run.
    plans = []
    for source in sources:
        systems = requested_systems or find_applicable_systems(source.batch.answers)
        for index, variant in enumerate(variants):
            systems_of_variant, variant = _prepare_systems(systems, variant)
            if not (swept_systems := [system for system in systems_of_variant if _depends_on(system, name)]):
                raise ParameterError(f"none of {', '.join(system.name for system in systems)} depends on {name}")
            plans.append((index, source, swept_systems, variant))
    with Database(db) as database:
        runs: list[list[Run]] = [[] for _ in variants]
        swept_values = {}
        for index, source, swept_systems, variant in plans:
            pipeline = Pipeline(database, [source], swept_systems, [variant])
            runs[index] += pipeline.run()
            if index == 0:
                _report_imports(pipeline, [source], report_detail)
            swept_values[index] = _get_swept_value(swept_systems[0], variant, name)
        with database.begin_read() as connection:
            steps = [(value, build_leaderboards(connection, runs[index])) for index, value in swept_values.items()]
            leaderboards = build_leaderboards(connection, dict.fromkeys(run for step in runs for run in step))
    if output_path:
        from gapdb.exports.reports import render_sweep

        write_text(output_path, render_sweep(name, steps))
    return leaderboards


def delete_runs(database: Database, run_ids: Iterable[int]) -> None:
    """Delete all of `run_ids`, or none if one does not exist."""
    with database.begin_write() as connection:
        for run_id in dict.fromkeys(run_ids):
            delete_run(connection, run_id)


def _prepare_systems(systems: list[NamedSystem], settings: Settings) -> tuple[list[NamedSystem], Settings]:
    """Bind parameters and resolve settings, so that an error in either precedes any import."""
    systems, settings = bind_parameters(systems, settings)
    if settings.llm_url and not any("llm_url" in system.system_class.uses for system in systems):
        raise ParameterError(
            "llm_url is set, but no system that uses it was requested", parameter="systems", example="llm"
        )
    for system in systems:
        settings = system.system_class.resolve_settings(settings)
    return systems, settings


def _depends_on(system: NamedSystem, name: str) -> bool:
    return name in (*system.system_class.uses, "seed", *get_parameter_names(system))


def _get_swept_value(system: NamedSystem, settings: Settings, name: str) -> object:
    return getattr(settings, name) if name in SETTING_TYPES else system.parameters[get_parameter_names(system)[name]]


def _report_imports(pipeline: Pipeline, sources: Sequence[Source], report_detail: Callable[[str], None]) -> None:
    with pipeline.database.begin_read() as connection:
        for index, source in enumerate(sources):
            version = pipeline.versions[index]
            answers = [entry.answer for entry in load_entries(connection, version)]
            rejections = load_rejections(connection, version)
            counts, *details = format_import_summary(
                version.dataset, source.title, answers, rejections, source.batch.notes
            )
            logger.info("%s", counts)
            for detail in details:
                report_detail(detail)
