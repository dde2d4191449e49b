"""Registers sources, refreshes them and reports their status."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gapdb.api.remedies import add_remedy_notes
from gapdb.domain.errors import ParameterError
from gapdb.domain.platform_grades import AttemptPolicy
from gapdb.domain.schedules import Duration, parse_schedule
from gapdb.domain.settings import Settings
from gapdb.domain.source_status import SourceStatus
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.refresh.status import list_source_statuses

File = str | Path


@add_remedy_notes
def refresh(
    *sources: File,
    systems: Sequence[str] = (),
    settings: Settings | None = None,
    key: File | None = None,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    attempt: AttemptPolicy | None = None,
    expectations: File | None = None,
    stale_after: Duration | None = None,
    accept: bool = False,
    refit: bool = False,
    every: Duration | None = None,
    cron: str | None = None,
    notify: str | Sequence[str] = (),
    metric_drop: float | None = None,
    publish: File | None = None,
    anonymous: bool = False,
    dask: str | None = None,
    data: File | None = None,
    db: DatabaseTarget = None,
) -> list[SourceStatus]:
    """Register `sources` with the options from `systems` to `stale_after`, then refresh every registered source.

    A failed source raises nothing: see its status. With `every` or `cron`, the call lasts until Ctrl-C or SIGTERM.
    """
    from gapdb.flows.launcher import refresh_once
    from gapdb.flows.scheduler import run_schedule
    from gapdb.services.refresh.alerts import alert_on_database_failure
    from gapdb.services.refresh.options import build_refresh_options, parse_stale_after
    from gapdb.services.refresh.refresher import check_refresh_options
    from gapdb.services.refresh.source_registration import register_sources, serialize_settings

    schedule = parse_schedule(every, cron)
    source_options: dict[str, Any] = {
        "systems": list(systems),
        "settings": serialize_settings(settings or Settings()),
        "key": key,
        "name": name,
        "columns": dict(columns or {}),
        "sheet": sheet,
        "encoding": encoding,
        "attempt": attempt,
        "expectations": expectations,
    }
    if not sources and (names := [option for option, value in (source_options | {"accept": accept}).items() if value]):
        raise ParameterError(f"name the sources that the option {names[0]} applies to")
    source_options |= {"data": data, "stale_after": parse_stale_after(stale_after)}
    options = build_refresh_options(
        stale_after=None if sources else stale_after,
        notify=notify,
        metric_drop=metric_drop,
        publish=publish,
        anonymous=anonymous,
        dask=dask,
    )
    with alert_on_database_failure(db, options.notify), Database(db, create=bool(sources)) as database:
        check_refresh_options(database, options)
        request = register_sources(database, sources, source_options, accept, refit)
        if schedule:
            run_schedule(database, schedule, options, request)
        else:
            refresh_once(database, options, request)
        return list_source_statuses(database)


@add_remedy_notes
def forget(*sources: File, db: DatabaseTarget = None) -> None:
    """Stop refreshing `sources`, or stop reporting a file that is missing from its directory. Datasets stay."""
    from gapdb.services.refresh.source_registration import forget_sources

    with Database(db, create=False) as database:
        forget_sources(database, sources)


@add_remedy_notes
def status(*, db: DatabaseTarget = None) -> list[SourceStatus]:
    """Return the state of each registered source, and of each file of a watched directory, after the last refresh."""
    with Database(db, create=False) as database:
        return list_source_statuses(database)
