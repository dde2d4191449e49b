"""Reads the state of the registered sources."""

from collections.abc import Collection

from gapdb.domain.checks import CheckResult
from gapdb.domain.runs import Version
from gapdb.domain.source_status import SourceStatus
from gapdb.store.checks import load_check_results
from gapdb.store.database import Database
from gapdb.store.registrations import load_source_statuses
from gapdb.store.versions import load_current_versions


def list_source_statuses(database: Database) -> list[SourceStatus]:
    with database.begin_read() as connection:
        return load_source_statuses(connection)


def list_current_versions(database: Database, dataset_ids: Collection[int | None]) -> list[Version]:
    with database.begin_read() as connection:
        return [version for version in load_current_versions(connection).values() if version.dataset_id in dataset_ids]


def list_version_check_results(database: Database, version: Version) -> list[CheckResult]:
    """Return the latest result of each check on `version`."""
    with database.begin_read() as connection:
        return list({result.name: result for result in load_check_results(connection, version_id=version.id)}.values())
