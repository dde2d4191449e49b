"""Which system and settings mark a quiz. Only `set_marking_system` changes them; a sweep or another run does not."""

import json
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from gapdb.domain.errors import DependencyError, GapdbError
from gapdb.domain.runs import DEFAULT_SETTINGS, Run
from gapdb.domain.settings import Settings
from gapdb.services.pipeline.system_factory import find_system
from gapdb.services.review.final_marks import find_marking_run
from gapdb.store.database import Database
from gapdb.store.final_marks import StoredMarkingSystem, find_marking_system, save_marking_system
from gapdb.store.versions import get_version
from gapdb.systems.base import System
from gapdb.systems.registry import DEFAULT_SYSTEM, NamedSystem

SystemSpecifier = str | Path | type[System]


class MarkingSystem(NamedTuple):
    system: NamedSystem
    settings: Settings


def set_marking_system(database: Database, run: Run, specifier: SystemSpecifier | None = None) -> None:
    """Make the system and settings of the finished `run` those that mark its quiz from now on.

    `specifier` is what the user gave to select the system. It is stored so that the system can be loaded again.
    """
    with database.begin_write() as connection:
        dataset_id = get_version(connection, run.version_id).dataset_id
        stored = find_marking_system(connection, dataset_id)
        if specifier is None:
            specifier = stored.specifier if stored and stored.system == run.system else run.system
        chosen = StoredMarkingSystem(run.system, run.settings, _format_specifier(specifier, run))
        if chosen != stored:
            save_marking_system(connection, dataset_id, chosen)


def get_marking_choice(database: Database, dataset_id: int) -> StoredMarkingSystem:
    """Return the quiz's system name, settings JSON and specifier without loading the system."""
    with database.begin_read() as connection:
        stored = find_marking_system(connection, dataset_id) or _infer_marking_system(connection, dataset_id)
    return stored or StoredMarkingSystem(DEFAULT_SYSTEM, DEFAULT_SETTINGS, DEFAULT_SYSTEM)


def resolve_marking_system(database: Database, dataset_id: int) -> MarkingSystem:
    """Load the system and settings with which the quiz is marked again. An unmarked quiz gets the defaults."""
    stored = get_marking_choice(database, dataset_id)
    try:
        return MarkingSystem(find_system(stored.specifier), Settings().with_values(json.loads(stored.settings)))
    except GapdbError as error:
        message = f"this quiz is marked by {stored.system}, which cannot be loaded here: {error}"
        raise DependencyError(message, parameter="system", example=DEFAULT_SYSTEM) from error


def ensure_marking_system(connection: Connection, dataset_id: int) -> None:
    """Store the system that the view falls back to, so that no later run changes a quiz that is under review."""
    if not find_marking_system(connection, dataset_id) and (inferred := _infer_marking_system(connection, dataset_id)):
        save_marking_system(connection, dataset_id, inferred)


def _infer_marking_system(connection: Connection, dataset_id: int) -> StoredMarkingSystem | None:
    run = find_marking_run(connection, dataset_id)
    return StoredMarkingSystem(run.system, run.settings, run.system) if run else None


def _format_specifier(specifier: SystemSpecifier, run: Run) -> str:
    if isinstance(specifier, type):
        return f"{specifier.__module__}:{specifier.__qualname__}"
    is_file = specifier != run.system and Path(specifier).is_file()
    return str(Path(specifier).resolve() if is_file else specifier)
