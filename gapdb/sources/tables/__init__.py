"""Reads a file of any supported format as rows of text cells."""

from gapdb.sources.tables.files import is_table_archive, read_records, read_sheets, select_sheets
from gapdb.sources.tables.sheets import HEADER_SEARCH_ROWS, Row, Sheet, build_sheet, normalize_header
from gapdb.sources.tables.text import read_text

__all__ = [
    "HEADER_SEARCH_ROWS",
    "Row",
    "Sheet",
    "build_sheet",
    "is_table_archive",
    "normalize_header",
    "read_records",
    "read_sheets",
    "read_text",
    "select_sheets",
]
