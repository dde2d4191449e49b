"""Reads a mark sheet that gapdb wrote and the teacher filled in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gapdb.domain.decisions import Snapshot, parse_snapshot
from gapdb.domain.errors import InputError
from gapdb.domain.marks import ROW_ID_COLUMN, ROW_STATE_COLUMN
from gapdb.sources.tables import HEADER_SEARCH_ROWS, Sheet, normalize_header

EDITABLE_COLUMNS = ("teacher_mark", "points", "comment")


@dataclass(frozen=True)
class RowState:
    """The contents of `gapdb_state`: what the row showed when the sheet was written."""

    sheet_id: str
    snapshot: Snapshot
    points: float | None


@dataclass(frozen=True)
class MarkSheetRow:
    location: str
    token: str
    revision_id: int
    checksum: str
    cells: dict[str, str]
    """By normalised header."""
    state: RowState | None = None
    """None in a sheet of release 0.2.0, or one whose `gapdb_state` column was deleted."""


def read_mark_sheet(sheets: Sequence[Sheet]) -> list[MarkSheetRow] | None:
    """Return the rows of the first of `sheets` that is a mark sheet, or None if none is."""
    for sheet in sheets:
        for header_index, (row_number, header) in enumerate(sheet.rows[:HEADER_SEARCH_ROWS]):
            keys, location = [normalize_header(cell) for cell in header], sheet.get_location(row_number)
            if normalize_header(ROW_ID_COLUMN) in keys:
                _check_header(keys, location)
                return [
                    _parse_row(sheet.get_location(number), dict(zip(keys, cells, strict=True)))
                    for number, cells in sheet.body(header_index)
                ]
            if {"markedby", "needsreview", "teachermark"} <= set(keys):
                raise InputError(f"{location}: the {ROW_ID_COLUMN} column is missing; put it back")
    return None


def _check_header(keys: list[str], location: str) -> None:
    if "teachermark" not in keys:
        raise InputError(f"{location}: the teacher_mark column is missing; put it back")
    for column in EDITABLE_COLUMNS:
        if keys.count(normalize_header(column)) > 1:
            raise InputError(f"{location}: two columns are named {column}; rename or remove one")


def _parse_row(location: str, cells: dict[str, str]) -> MarkSheetRow:
    row_id = cells[normalize_header(ROW_ID_COLUMN)].lower()
    if not (match := re.fullmatch(r"g(\w{8})-(\d{1,18})-(\w{4})", row_id, re.ASCII)):
        raise InputError(f"{location}: its {ROW_ID_COLUMN} is empty or changed; restore it, or delete the row")
    token, revision_id, checksum = match[1], int(match[2]), match[3]
    if not (state_cell := cells.get(normalize_header(ROW_STATE_COLUMN), "").lower()):
        return MarkSheetRow(location, token, revision_id, checksum, cells)
    try:
        sheet_id, snapshot, points = state_cell.split("_")
        state = RowState(sheet_id, parse_snapshot(snapshot), None if points == "none" else float(points))
    except (ValueError, InputError):
        raise InputError(f"{location}: its {ROW_STATE_COLUMN} is changed; restore it, or empty the cell") from None
    if (state.snapshot.revision_id, state.snapshot.checksum) != (revision_id, checksum):
        raise InputError(
            f"{location}: {ROW_STATE_COLUMN} does not match {ROW_ID_COLUMN}; sort whole rows, not single columns"
        )
    return MarkSheetRow(location, token, revision_id, checksum, cells, state)
