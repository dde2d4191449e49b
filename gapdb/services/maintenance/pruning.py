"""Deletes earlier versions and replaced runs."""

import logging

from gapdb.domain.errors import ParameterError
from gapdb.store.database import Database
from gapdb.store.pruning import prune_dataset
from gapdb.store.versions import get_current_version, load_current_versions
from gapdb.util.console import pluralize

logger = logging.getLogger(__name__)


def prune_database(database: Database, keep: int, dataset: str | None) -> tuple[int, int]:
    """Keep the newest `keep` versions of `dataset`, or of all. Return the numbers of deleted versions and runs."""
    if keep < 1:
        raise ParameterError(f"at least 1 version must be kept, not {keep}", parameter="keep", example="1")
    with database.lock_refresh():
        with database.begin_write() as connection:
            versions = (
                [get_current_version(connection, dataset)] if dataset else load_current_versions(connection).values()
            )
            counts = [prune_dataset(connection, version.dataset_id, keep) for version in versions]
        database.vacuum()
    version_count, run_count = sum(count for count, _ in counts), sum(count for _, count in counts)
    logger.info("Deleted %s and %s.", pluralize(version_count, "version"), pluralize(run_count, "run"))
    return version_count, run_count
