"""The resources that flows use but cannot take as parameters, since Prefect stores parameters."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gapdb.domain.runs import Version
from gapdb.flows.dask_runner import connect_dask_runner
from gapdb.services.database import Database, DatabaseTarget
from gapdb.services.ingestion.reading import Source
from gapdb.services.pipeline.runner import RunPlan
from gapdb.services.refresh.item_refresh import ItemRefresh
from gapdb.services.refresh.options import RefreshOptions
from gapdb.services.refresh.refresher import Refresher
from gapdb.systems.registry import NamedSystem
from gapdb.util.process_pool import forward_logs_to_parent

OPTIONS_VARIABLE = "GAPDB_REFRESH_OPTIONS"
"""Passes the scheduler's RefreshOptions, as JSON, to the process of each flow run."""

_current_session: ContextVar["FlowSession | None"] = ContextVar("flow_session", default=None)


def is_scheduled_process() -> bool:
    """Return whether gapdb's scheduler started this process."""
    return OPTIONS_VARIABLE in os.environ


@dataclass
class FlowSession:
    target: DatabaseTarget
    options: RefreshOptions
    sources: dict[str, Source | Version] = field(default_factory=dict)
    """Sources that the caller has already read, such as a DataFrame, by the name that the flows receive."""
    systems: dict[str, NamedSystem] = field(default_factory=dict)
    """Systems that cannot be imported by name, such as a class in a notebook."""
    plans: dict[str, RunPlan] = field(default_factory=dict)
    """The plans of running parent flows, so that their subflows share loaded entries and worker processes."""
    refresher: Refresher | None = None
    """Set while a refresh flow holds the refresh lock, which its ingest subflows then do not take."""
    open_attempts: list[list[ItemRefresh]] = field(default_factory=list)
    """For each source that an ingest subflow has imported, the attempts that the refresh flow must complete."""

    @cached_property
    def database(self) -> Database:
        # A scheduled run must fail if the database has disappeared, and not refresh an empty one.
        return Database(self.target, create=not is_scheduled_process())

    @cached_property
    def dask_runner(self) -> Any:
        return connect_dask_runner(self.options.dask, self.database) if self.options.dask else None


@contextmanager
def open_session(db: DatabaseTarget = None, options: RefreshOptions | None = None) -> Iterator[FlowSession]:
    """Make the flows inside the block use the database `db`, by default the one in `GAPDB_DB`.

    Without arguments, an enclosing session is reused.
    """
    if db is None and options is None and (session := _current_session.get()):
        yield session
        return
    forward_logs_to_parent()
    default_options = {"dask": os.environ.get("GAPDB_DASK")} | json.loads(os.environ.get(OPTIONS_VARIABLE, "{}"))
    token = _current_session.set(session := FlowSession(db, options or RefreshOptions(**default_options)))
    try:
        yield session
    finally:
        _current_session.reset(token)
        if "database" in vars(session):
            session.database.close()
