"""Downloads and trains the models."""

import logging
from pathlib import Path

from gapdb.api.remedies import add_remedy_notes
from gapdb.exports.files import check_output_path
from gapdb.nlp.resources import fetch_models
from gapdb.services.database import DatabaseTarget, get_database_path

logger = logging.getLogger(__name__)


@add_remedy_notes
def fetch() -> list[Path]:
    """Download the default models, replace any that fails its checksum, and return their directories."""
    return fetch_models()


@add_remedy_notes
def train(
    out: str | Path,
    *sources: str | Path,
    adapter: bool = False,
    seed: int = 0,
    force: bool = False,
    data: str | Path | None = None,
    db: DatabaseTarget = None,
) -> Path:
    """Fit `keypoints` and write the result to the directory `out`, for the setting `parts`.

    A source is a file or the name of a stored quiz. With no source, the shipped parts are rebuilt.
    """
    from gapdb.services.training.fitting import train_checkpoint

    output_directory = Path(out)
    check_output_path(output_directory, force, (*sources, get_database_path(db)))
    train_checkpoint(output_directory, sources, Path(data) if data else None, adapter, seed, db)
    logger.info("Wrote %s. Use it with the setting parts=%s", output_directory, output_directory)
    return output_directory
