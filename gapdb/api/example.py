"""Writes the example quiz, for an install that has no clone beside it."""

import logging
from importlib.resources import files
from pathlib import Path

from gapdb.api.remedies import add_remedy_notes
from gapdb.exports.files import check_output_path, write_atomically

logger = logging.getLogger(__name__)

EXAMPLE_FILE_NAMES = ("quiz.csv", "responses.csv", "key.csv")


@add_remedy_notes
def example(folder: str | Path = ".", *, force: bool = False) -> list[Path]:
    """Write a marked quiz in the plain layout, a Moodle export, and that export's key into the directory `folder`."""
    paths = [Path(folder, name) for name in EXAMPLE_FILE_NAMES]
    for path in paths:
        check_output_path(path, force)
    for path in paths:
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(files("gapdb.examples").joinpath(path.name).read_bytes())
    logger.info("Wrote %s. Try: gapdb grade %s", ", ".join(map(str, paths)), paths[0])
    return paths
