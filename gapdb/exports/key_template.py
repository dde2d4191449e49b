"""Writes a key file that has an export's questions and empty references."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gapdb.exports.files import write_text
from gapdb.exports.key_file import REQUIRED_COLUMNS
from gapdb.exports.sheets import BOM, render_csv


def write_key_template(rows: Iterable[Sequence[str]], path: Path) -> None:
    write_text(path, BOM + render_csv([REQUIRED_COLUMNS, *rows]))
